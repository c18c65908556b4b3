package parquet

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/internal/spanfield"
)

// A table works out the schema of a file from its documents.
type table struct {
	columns []*column // by first appearance, those that stages add first
	byName  map[string]*column
	text    *column
	rows    int64
	placed  int // how many columns have a place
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

// A column keeps the type that its input declares while every value fits that,
// and every origin that declares it agrees. Otherwise its shape decides.
type column struct {
	shape
	index  int  // in table.columns
	place  int  // among the columns of the inputs, from 1; 0 if a stage adds it
	added  bool // by a stage, which says its type
	isText bool

	declared *node
	tester   *shredder
	checked  *origin // the last origin whose declaration was compared
	retyped  bool
	values   int64 // that are not null
	lastRow  int64
}

func newTable(added []refinedweb.Column) *table {
	t := &table{byName: map[string]*column{}, keyRoom: maxColumns, last: &origin{}}
	for _, typed := range added {
		if t.byName[typed.Name] == nil {
			t.newColumn(typed.Name).added = true
		}
		t.byName[typed.Name].seed(typed)
	}
	return t
}

func (t *table) newColumn(name string) *column {
	c := &column{shape: shape{name: strings.Clone(name)}, index: len(t.columns)} // a clone, so as not to pin the record
	t.byName[c.name] = c
	t.columns = append(t.columns, c)
	return c
}

// setOrigin takes the Schema of the next documents.
func (t *table) setOrigin(encoded string) error {
	if encoded == t.last.encoded {
		return nil
	}
	declared, err := decodeSchema(encoded)
	if err != nil {
		return fmt.Errorf("its schema is invalid: %w", err)
	}
	t.last = &origin{schema: declared, encoded: encoded}
	if declared != nil {
		t.last.tester = newShredder(declared)
	}
	return nil
}

// add takes in a document, and appends it to row for [splitRow]: its text as it
// is, and its other fields as JSON. The text has one column, under the name that
// it has in the first document.
func (t *table) add(row []byte, doc refinedweb.Document) ([]byte, error) {
	if err := t.setOrigin(doc.Schema); err != nil {
		return row, err
	}
	if t.first == nil {
		t.first = t.last
	}
	t.rows++
	for _, field := range doc.Fields {
		if field.IsText() && t.text != nil {
			continue
		}
		c, err := t.column(field.Name)
		if err != nil {
			return row, err
		}
		if field.IsText() {
			t.setText(c)
			continue
		}
		value := jsonl.ValidUTF8(strings.TrimSpace(field.JSON()))
		c.lastRow = t.rows
		c.add(jsonl.Bytes(value), &t.keyRoom)
		row = appendCell(row, c.index, value)
	}
	row = appendCell(row, t.text.index, jsonl.ValidUTF8(doc.Text))
	return append(row, 0), nil
}

// column returns the current row's column for a field. A name that the row has
// used already, as JSON allows, gets a suffix.
func (t *table) column(field string) (*column, error) {
	name := jsonl.ValidUTF8(field)
	c := t.byName[name]
	for n := 2; c != nil && (c.isText || c.lastRow == t.rows && t.rows > 0); n++ {
		name = fmt.Sprintf("%s_%d", jsonl.ValidUTF8(field), n)
		c = t.byName[name]
	}
	if c == nil {
		if len(t.columns) >= maxColumns {
			return nil, fmt.Errorf("the documents have more than %d different fields; write JSON Lines instead", maxColumns)
		}
		c = t.newColumn(name)
	}
	if c.checked == t.last {
		return c, nil
	}
	c.checked = t.last
	declared := t.last.child(name)
	if declared != nil {
		c.declare(declared, t.last.tester)
	}
	if c.place == 0 && (declared != nil || !c.added) {
		t.placed++
		c.place = t.placed
	}
	return c, nil
}

// child returns the origin's column of that name, or nil.
func (s *origin) child(name string) *node {
	if s.schema != nil {
		if i, ok := s.root.byName[name]; ok {
			return s.root.children[i]
		}
	}
	return nil
}

func (t *table) setText(c *column) {
	t.text = c
	c.isText = true
	if c.declared == nil || !c.declared.canHoldText() {
		c.declared = &node{elements: []format.SchemaElement{stringElement(c.name)}}
	}
}

func (c *column) declare(n *node, tester *shredder) {
	switch {
	case c.declared == nil && c.values == 0:
		c.declared = n
		c.tester = tester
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
	if c.declared != nil && !c.retyped && !c.added {
		c.retyped = !c.tester.fits(c.declared, value)
	}
}

// appendType appends the column's part of the schema of a file with so many rows.
func (c *column) appendType(elements []format.SchemaElement, rows int64) []format.SchemaElement {
	keeps := c.declared != nil && !c.retyped && !c.added
	switch {
	case c.isText, keeps && c.values == rows:
		return append(elements, c.declared.elements...)
	case keeps && c.declared.repetition() != format.Repeated:
		return append(elements, nullable(c.declared.elements)...)
	}
	c.seedSpans()
	return c.appendElements(elements)
}

// seedSpans gives a column of spans from an earlier job its type, if every list is empty.
func (c *column) seedSpans() {
	if c.seen != kindList || c.element.seen != 0 {
		return
	}
	for _, typed := range spanfield.Columns() {
		if typed.Name == c.name {
			c.seed(typed)
		}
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

// addOriginColumns gives a table without rows the columns of its origin, or if
// it has none, one for the text.
func (t *table) addOriginColumns() error {
	t.first = t.last
	if t.last.schema == nil {
		c, err := t.column("text")
		if err == nil {
			t.setText(c)
		}
		return err
	}
	for _, n := range t.last.root.children {
		if _, err := t.column(n.name()); err != nil {
			return err
		}
	}
	return nil
}

// schema returns the narrowest schema that holds all the documents, and its
// columns: the inputs' first, and then those that stages add.
func (t *table) schema() (*schema, []*column, error) {
	if t.rows == 0 {
		if err := t.addOriginColumns(); err != nil {
			return nil, nil, err
		}
	}
	columns := slices.Clone(t.columns)
	slices.SortStableFunc(columns, func(a, b *column) int {
		return cmp.Or(a.place, maxColumns+1) - cmp.Or(b.place, maxColumns+1)
	})
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}}
	for _, c := range columns {
		elements = c.appendType(elements, t.rows)
	}
	// Other programs' hints describe all columns, and mislead once one changes.
	var hints []format.KeyValue
	if from := t.first.schema; from != nil && reflect.DeepEqual(elements[1:], from.root.elements[1:]) {
		hints = from.hints
	}
	s, err := newSchema(elements, hints)
	return s, columns, err
}
