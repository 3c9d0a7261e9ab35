//go:build extended

package main

import (
	"os"
	"path/filepath"
	"plugin"

	"example.com/scenarios/support"
)

func init() {
	shapes = append(shapes, func() {
		extension := support.Must(plugin.Open(filepath.Join(filepath.Dir(os.Args[0]), "plugin/stacks/extension")))
		go support.Must(extension.Lookup("Visit")).(func(func()))(rest)
	})
}
