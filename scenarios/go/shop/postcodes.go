package main

var postcodeTable [][]byte

// postcodes loads a large table once.
func postcodes(string) {
	for district := 0; district < 64; district++ {
		postcodeTable = append(postcodeTable, make([]byte, 1<<20))
	}
}
