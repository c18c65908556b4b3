package extract_test

import (
	"fmt"
	"log"

	"github.com/refinedweb-go/refinedweb/extract"
)

func ExampleConfig_Text() {
	page := `<nav><a href="/">Home</a> <a href="/news">News</a></nav>
	<article>
		<h1>The ferry is back</h1>
		<p>After a winter in dry dock, the <i>Swan</i> sails again on Monday.</p>
		<p>The timetable at https://ferry.example/times has not changed.</p>
	</article>
	<footer>© The Harbour Gazette</footer>`

	config := extract.Default()
	config.Engine = extract.Fast
	text, err := config.Text([]byte(page), "text/html", "https://gazette.example/ferry")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// The ferry is back
	// After a winter in dry dock, the Swan sails again on Monday.
	// The timetable at has not changed.
}
