// Extension is a plugin, which has tables of its own.
package main

func Visit(visitor func()) { visitor() }

func main() {}
