package linefix_test

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb/linefix"
)

func Example() {
	lines := linefix.Default()
	lines.MaxFlaggedWords = 1 // correct, but never drop
	fixed, _ := lines.Fix("LOCAL NEWS\nThe bridge has reopened. Read more...\n1.2K shares")
	fmt.Println(fixed)
	// Output: The bridge has reopened.
}

func ExampleConfig_Explain() {
	for _, line := range linefix.Default().Explain("Menu\n\nThe bridge has reopened.\n3 likes") {
		fmt.Printf("%d %q %q\n", line.Number, line.Rule, line.After)
	}
	// Output:
	// 1 "one_word" ""
	// 3 "" "The bridge has reopened."
	// 4 "counter" ""
}

func ExamplePII_Mask() {
	fmt.Println(linefix.DefaultPII().Mask("Write to jo@mill.example, or try 192.168.0.1."))
	// Output: Write to email@example.com, or try 192.168.0.1.
}
