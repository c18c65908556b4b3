package parquet

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// A table works out the schema of a file from its documents.
type table struct {
	columns []*column // by first appearance
	byName  map[string]*column
	text    *column
	rows    int64
	keyRoom int // for shape.add

	first *origin // of the first document
	last  *origin // of the last
}

// An origin is the schema with which documents came; nil if they had none.
type origin struct {
	*schema
	encoded string
	tester  *shredder
}

// A column keeps its declared type while every value fits that, and every
// origin that declares it agrees. Otherwise its shape decides.
type column struct {
	shape
	index    int
	declared *node
	tester   *shredder
	checked  *origin // the last origin whose declaration was compared
	retyped  bool
	values   int64 // that are not null
	lastRow  int64
}

func newTable() *table {
	return &table{byName: map[string]*column{}, keyRoom: maxColumns, last: &origin{}}
}

// add takes in a document, and appends a row for [splitRow]: for each field but
// the text, its column's number, its length and its JSON; then a zero. The text
// has one column, under the name that it has in the first document.
func (t *table) add(row []byte, doc refinedweb.Document) (_ []byte, err error) {
	if doc.Schema != t.last.encoded {
		declared, err := decodeSchema(doc.Schema)
		if err != nil {
			return row, fmt.Errorf("its schema is invalid: %w", err)
		}
		t.setOrigin(declared, doc.Schema)
	}
	if t.rows++; t.first == nil {
		t.first = t.last
	}
	for _, field := range doc.Fields {
		if row, err = t.addField(row, field); err != nil {
			return row, err
		}
	}
	return append(row, 0), nil
}

func (t *table) setOrigin(declared *schema, encoded string) {
	if t.last = (&origin{schema: declared, encoded: encoded}); declared != nil {
		t.last.tester = newShredder(declared)
	}
}

// addField appends a field's value to row, unless it is the text.
func (t *table) addField(row []byte, field refinedweb.Field) ([]byte, error) {
	if field.IsText() && t.text != nil {
		return row, nil
	}
	c, err := t.column(field.Name)
	if err != nil {
		return row, err
	}
	if field.IsText() {
		t.setText(c)
		return row, nil
	}
	value := jsonl.ValidUTF8(strings.Trim(field.JSON(), " \t\r\n"))
	row = append(binary.AppendUvarint(binary.AppendUvarint(row, uint64(c.index)+1), uint64(len(value))), value...)
	stored := row[len(row)-len(value):]
	c.lastRow = t.rows
	c.add(stored, &t.keyRoom)
	return row, nil
}

// splitRow sets the value of each column, nil if absent, from the row at the
// start of rows, and returns the rows after it.
func splitRow(values [][]byte, rows []byte) []byte {
	clear(values)
	for rows[0] != 0 {
		index, n := binary.Uvarint(rows)
		length, m := binary.Uvarint(rows[n:])
		values[index-1], rows = rows[n+m:][:length], rows[n+m:][length:]
	}
	return rows[1:]
}

// column returns the current row's column for a field. A name that the row has
// used already, as JSON allows, gets a suffix.
func (t *table) column(field string) (*column, error) {
	name := jsonl.ValidUTF8(field)
	c := t.byName[name]
	for n := 2; c != nil && (c == t.text || c.lastRow == t.rows && t.rows > 0); n++ {
		name = fmt.Sprintf("%s_%d", jsonl.ValidUTF8(field), n)
		c = t.byName[name]
	}
	if c == nil {
		if len(t.columns) == maxColumns {
			return nil, fmt.Errorf("the documents have more than %d different fields; write JSON Lines instead", maxColumns)
		}
		c = &column{shape: shape{name: strings.Clone(name)}, index: len(t.columns)} // a clone, so as not to pin the record
		t.byName[c.name], t.columns = c, append(t.columns, c)
	}
	if c.checked != t.last && t.last.schema != nil {
		c.checked = t.last
		if i, ok := t.last.root.byName[name]; ok {
			c.declare(t.last.root.children[i], t.last.tester)
		}
	}
	return c, nil
}

// setText fixes the type of the text's column, since its pages are packed at once.
func (t *table) setText(c *column) {
	if t.text = c; c.declared == nil || !c.declared.canHoldText() {
		c.declared = &node{elements: []format.SchemaElement{stringElement(c.name)}, def: 1}
	}
}

func (c *column) declare(n *node, tester *shredder) {
	switch {
	case c.declared == nil && c.values == 0:
		c.declared, c.tester = n, tester
	case c.declared == nil || !reflect.DeepEqual(nullable(c.declared.elements), nullable(n.elements)):
		c.retyped = true
	}
}

func (c *column) add(value []byte, keyRoom *int) {
	if isNull(value) {
		return
	}
	c.values++
	c.shape.add(value, 0, keyRoom)
	if c.declared != nil && !c.retyped {
		c.retyped = !c.tester.fits(c.declared, value)
	}
}

// nullable returns the type of a column, without the demand that it have a value.
func nullable(elements []format.SchemaElement) []format.SchemaElement {
	if elements[0].RepetitionType.V == format.Required {
		elements = slices.Clone(elements)
		elements[0].RepetitionType.Set(format.Optional)
	}
	return elements
}

// declare gives a table without rows the columns of a schema, or, if that is nil,
// one for the text.
func (t *table) declare(declared *schema) error {
	var doc refinedweb.Document
	if declared == nil {
		doc.Fields = refinedweb.Fields{refinedweb.TextField("text")}
	} else {
		t.setOrigin(declared, "")
		for _, n := range declared.root.children {
			if _, err := t.column(n.name()); err != nil {
				return err
			}
		}
	}
	_, err := t.add(nil, doc)
	t.rows = 0
	return err
}

// schema returns the narrowest schema that holds all the documents.
func (t *table) schema() (*schema, error) {
	if len(t.columns) == 0 {
		if err := t.declare(nil); err != nil {
			return nil, err
		}
	}
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(t.columns)))}}
	for _, c := range t.columns {
		switch {
		case c == t.text || c.declared != nil && !c.retyped && c.values >= t.rows:
			elements = append(elements, c.declared.elements...)
		case c.declared != nil && !c.retyped && c.declared.repetition() != format.Repeated:
			elements = append(elements, nullable(c.declared.elements)...)
		default:
			elements = c.appendElements(elements)
		}
	}
	// Other programs' hints describe all columns, and mislead once one changes.
	if from := t.first.schema; from != nil && reflect.DeepEqual(elements[1:], from.root.elements[1:]) {
		return newSchema(elements, from.hints)
	}
	return newSchema(elements, nil)
}
