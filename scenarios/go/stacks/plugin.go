//go:build extended

package main

import (
	"plugin"

	"example.com/scenarios/support"
)

func init() {
	shapes = append(shapes, func() {
		extension := support.Must(plugin.Open("./extension.so"))
		go support.Must(extension.Lookup("Visit")).(func(func()))(rest)
	})
}
