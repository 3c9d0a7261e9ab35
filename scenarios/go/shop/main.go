// Shop holds the parts of a web shop. Each has a fault or the look of one, and most have a variant that cures it.
package main

import "example.com/scenarios/support"

func main() {
	support.Main(map[string]support.Part{
		"archive":    archive,
		"carts":      carts,
		"catalog":    catalog,
		"churn":      churn,
		"converter":  converter,
		"exports":    exports,
		"gauges":     gauges,
		"imports":    imports,
		"journal":    journal,
		"ledger":     ledger,
		"orders":     orders,
		"outbox":     outbox,
		"pickers":    pickers,
		"postcodes":  postcodes,
		"printers":   printers,
		"quotes":     quotes,
		"rates":      rates,
		"receipts":   receipts,
		"scales":     scales,
		"spool":      spool,
		"stock":      stock,
		"storefront": storefront,
		"tally":      tally,
		"tills":      tills,
		"watchers":   watchers,
		"webhooks":   webhooks,
	})
}
