package urlfilter_test

import (
	"fmt"
	"log"

	"github.com/refinedweb-go/refinedweb/urlfilter"
)

func Example() {
	config := urlfilter.Default()
	config.Blocklist = "testdata/hosts"
	filter, err := config.Load()
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range []string{
		"https://WWW.Casino.example:8443/play",
		"https://en.wikipedia.org/wiki/Falcon",
		"https://example.org/escort/webcam",
		"https://essex.example/sexual-health-clinic",
	} {
		verdict := filter.Check(url)
		fmt.Printf("%q %q\n", verdict.Reason, verdict.Match)
	}
	// Output:
	// "blocked_domain" "casino.example"
	// "curated_source" "wikipedia.org"
	// "soft_words" "escort webcam"
	// "" ""
}
