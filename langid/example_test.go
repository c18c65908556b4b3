package langid_test

import (
	"fmt"
	"log"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/langid"
)

func Example() {
	filter, err := langid.Default().Load()
	if err != nil {
		log.Fatal(err)
	}
	for _, text := range []string{
		"The bakery on the corner opens before the sun is up.",
		"La boulangerie du coin ouvre avant le lever du soleil.",
	} {
		verdict := filter.Check(text)
		fmt.Printf("%s %q\n", verdict.Label, verdict.Reason)
	}
	// Output:
	// en ""
	// fr "other_language"
}

func ExampleModel_Predict() {
	best := langid.Embedded().Predict("Kulman leipomo aukeaa ennen auringonnousua.", 3)
	fmt.Println(best[0].Label, len(best))
	// Output: fi 3
}

func ExampleClassifier() {
	spam := langid.Classifier{Name: "spam", Model: "spam.ftz", Drop: []string{"spam"}, Threshold: 0.9}
	pipeline := refinedweb.New(langid.Default().Stage(), spam.Stage())
	if err := pipeline.Validate(); err != nil {
		log.Fatal(err)
	}
}
