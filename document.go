package refinedweb

import (
	"fmt"
	"strconv"
)

// String returns "file:position".
func (o Origin) String() string {
	return o.File + ":" + strconv.FormatInt(o.Position, 10)
}

// Name returns what people know the document by: its id field, else its URL,
// else its origin.
func (d Document) Name() string {
	if id := d.Fields.Text("id"); id != "" {
		return id
	}
	if id, _ := d.Fields.Get("id"); id != "" && id != "null" && id != `""` {
		return id
	}
	if d.URL != "" {
		return d.URL
	}
	return d.Origin.String()
}

// Size returns the bytes of text, or of HTML, that the document holds.
func (d Document) Size() int {
	if d.Page != nil {
		return len(d.Text) + len(d.Page.Body)
	}
	return len(d.Text)
}

// Footprint returns about how many bytes of memory the document holds, with its fields.
func (d Document) Footprint() int {
	n := d.Size() + len(d.URL)
	for _, field := range d.Fields {
		n += len(field.Value)
	}
	return n
}

// blame puts the document's origin and name before an error.
func (d Document) blame(err error) error {
	if name := d.Name(); name != d.Origin.String() {
		return fmt.Errorf("%s (%s): %w", d.Origin, name, err)
	}
	return fmt.Errorf("%s: %w", d.Origin, err)
}
