//go:build go1.23

package main

import "iter"

func init() {
	shapes = append(shapes, func() {
		next, _ := iter.Pull(func(yield func(int) bool) { yield(1) })
		next()
	})
}
