package extract

import (
	"reflect"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func TestNothingRefersToAReleasedPage(t *testing.T) {
	html := `<html lang="en"><title>The ferry</title><meta name="author" content="A. Sailor">` + article("")
	forEngines(t, func(t *testing.T, c Config) {
		c.Metadata = true
		kept := refinedweb.Document{Page: &refinedweb.Page{Body: []byte(html)}}
		body := []byte(html)
		lent := refinedweb.Document{Page: &refinedweb.Page{Body: body, Release: func() { clear(body) }}}
		for _, doc := range []*refinedweb.Document{&kept, &lent} {
			if _, err := refinedweb.Try(t.Context(), c.Stage(), doc); err != nil {
				t.Fatal(err)
			}
		}
		if body[0] != 0 || kept.Text == "" || !reflect.DeepEqual(lent, kept) {
			t.Errorf("a lent page gave %+v, and another %+v", lent, kept)
		}
	})
}
