package main

import (
	"database/sql"

	"example.com/scenarios/support"
)

// Orders keeps a connection for every result that is not closed and every transaction that is not ended.
type Orders struct {
	pool     *sql.DB
	releases bool
}

func (o *Orders) HasUnpaid() bool {
	rows := support.Must(o.pool.Query("select 1 from orders where not paid"))
	if o.releases {
		defer rows.Close()
	}
	return rows.Next()
}

func (o *Orders) MarkPaid() {
	tx := support.Must(o.pool.Begin())
	support.Must(tx.Exec("update orders set paid = true"))
	if o.releases {
		support.Check(tx.Commit())
	}
}

func orders(variant string) {
	o := &Orders{pool: sql.OpenDB(database{}), releases: variant == "fixed"}
	o.pool.SetMaxOpenConns(8)
	query := func() { o.HasUnpaid() }
	jobs := map[string][]func(){"rows": {query}, "transactions": {o.MarkPaid}, "fixed": {query, o.MarkPaid}}[variant]
	support.Workers(30, func() {
		for _, job := range jobs {
			onNewGoroutine(job)
		}
	})
	if o.releases {
		support.AwaitSteps(30)
	} else {
		support.AwaitInside(30, "sql.(*DB).conn(", "[select")
	}
}
