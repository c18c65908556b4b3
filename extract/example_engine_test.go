package extract_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/refinedweb-go/refinedweb/extract"
)

func init() {
	extract.Register(extract.Engine{
		Name:    "between-marks",
		Version: 1,
		Content: func(page extract.Page) ([]byte, error) {
			_, rest, _ := bytes.Cut(page.HTML, []byte("<!-- story -->"))
			story, _, _ := bytes.Cut(rest, []byte("<!-- end -->"))
			return story, nil
		},
	})
}

func ExampleRegister() {
	config := extract.Default()
	config.Engine = "between-marks"
	text, err := config.Text([]byte(`<p>Menu<!-- story --><h1>Tides</h1><p>High at noon.<!-- end --><p>Adverts`), "", "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// Tides
	// High at noon.
}
