// Onefilter uses a single rule inside another tool: it says, for each text file
// that it is given, whether the Gopher quality rules would keep it.
//
//	go run ./examples/onefilter README.md go.mod
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"

	"github.com/refinedweb-go/refinedweb/filters"
)

func main() {
	quality := filters.DefaultQuality()
	for _, path := range os.Args[1:] {
		text, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", path, cmp.Or(quality.Check(string(text)), "keep"))
	}
}
