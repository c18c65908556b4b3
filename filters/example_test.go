package filters_test

import (
	"fmt"
	"strings"

	"github.com/refinedweb-go/refinedweb/filters"
)

func Example() {
	spam := strings.Repeat("cheap flights to the coast and back ", 10)
	fmt.Printf("%q\n", filters.DefaultRepetition().Check(spam))
	fmt.Printf("%q\n", filters.DefaultQuality().Check(spam))
	fmt.Printf("%q\n", filters.DefaultQuality().Check("Page not found."))
	// Output:
	// "top_2_gram"
	// ""
	// "too_few_words"
}

func ExampleQuality_Measure() {
	quality := filters.DefaultQuality()
	quality.Language = "de"
	for _, m := range quality.Measure("Die Seite wurde nicht gefunden.") {
		if !m.Passes() {
			fmt.Println(m.Rule, m.Value, "limit", m.Limit)
		}
	}
	// Output:
	// too_few_words 5 limit 50
	// few_stop_words 1 limit 2
}

func ExampleC4_Clean() {
	text, why := filters.DefaultC4().Clean(`Home | About | Contact
The mill was built in 1820.[1] It burned down twice. Only the wheel remains.
By reading on you accept our terms of use.`)
	fmt.Printf("%s %q\n", text, why)
	// Output: The mill was built in 1820. It burned down twice. Only the wheel remains. ""
}
