// Package spanfield names the fields in which the stage exact lists the spans
// that it masks, for that stage and for the packages that meet its output later.
package spanfield

import "github.com/refinedweb-go/refinedweb"

// Each field is a list of [start, end], in order.
const (
	// Characters counts in code points.
	Characters = refinedweb.SpansField
	// Bytes counts in bytes of UTF-8.
	Bytes = refinedweb.ByteSpansField
)

// Columns returns the fields with their type, which an empty list does not show.
func Columns() []refinedweb.Column {
	span := refinedweb.Column{Kind: refinedweb.KindList, Of: []refinedweb.Column{{Kind: refinedweb.KindInt}}}
	return []refinedweb.Column{
		{Name: Characters, Kind: refinedweb.KindList, Of: []refinedweb.Column{span}},
		{Name: Bytes, Kind: refinedweb.KindList, Of: []refinedweb.Column{span}},
	}
}
