package parquet

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// maxSchemaDepth keeps levels within a byte, as parquet-go holds them.
const maxSchemaDepth = 200

// A form is how the content of a node is written in JSON.
type form uint8

const (
	formLeaf    form = iota // a scalar
	formObject              // an object of its children
	formWrapper             // its only child: a layer of a list or map
	formEntry               // "key":value, in a map with string keys
)

// A node is an element of a Parquet schema, with what Dremel's record
// shredding and assembly need to know about it.
type node struct {
	elements []format.SchemaElement // its own, then its descendants'
	children []*node
	byName   map[string]int // indexes children
	form     form
	label    string // the name as an object member starts with it
	scalar   scalar

	def, rep   byte // the levels of a value that is present here
	first, end int  // the leaf columns below
}

func (n *node) name() string { return n.elements[0].Name }

func (n *node) repetition() format.FieldRepetitionType { return n.elements[0].RepetitionType.V }

// brackets returns what encloses the values of a repeated node.
func (n *node) brackets() string {
	if n.form == formEntry {
		return "{}"
	}
	return "[]"
}

// A schema is the type of a file's rows.
type schema struct {
	root   *node
	leaves []leaf
	// hints are the notes in which Arrow, Spark and others refine the types,
	// with time zones or class labels, say.
	hints []format.KeyValue
}

type leaf struct {
	*node
	path []string
}

var hintKeys = []string{"ARROW:schema", "huggingface", "org.apache.spark.sql.parquet.row.metadata"}

// newSchema builds the tree that elements list in depth-first order.
func newSchema(elements []format.SchemaElement, metadata []format.KeyValue) (s *schema, err error) {
	s = new(schema)
	for _, kv := range metadata {
		if slices.Contains(hintKeys, kv.Key) {
			s.hints = append(s.hints, kv)
		}
	}
	if s.root, err = s.parse(elements, nil, nil); err != nil {
		return nil, err
	}
	if s.root.form == formLeaf || len(s.root.elements) != len(elements) {
		return nil, errors.New("the schema is not one tree")
	}
	return s, nil
}

func (s *schema) parse(elements []format.SchemaElement, parent *node, path []string) (*node, error) {
	if len(elements) == 0 {
		return nil, errors.New("the schema ends early")
	}
	e := &elements[0]
	n := &node{elements: elements[:1], first: len(s.leaves), label: string(jsonl.AppendQuoted(nil, e.Name)) + ":"}
	if parent != nil {
		path = append(slices.Clip(path), e.Name)
		n.def, n.rep = parent.def, parent.rep
		switch n.repetition() {
		case format.Required:
		case format.Optional:
			n.def++
		case format.Repeated:
			n.def++
			n.rep++
		default:
			return nil, fmt.Errorf("column %q has an unknown repetition", e.Name)
		}
	}
	switch {
	case len(path) > maxSchemaDepth:
		return nil, fmt.Errorf("column %q is nested more than %d deep", path[0], maxSchemaDepth)
	case e.Type.Valid && e.NumChildren.V == 0:
		n.scalar = scalarOf(e)
		n.end = n.first + 1
		s.leaves = append(s.leaves, leaf{n, path})
		return n, nil
	case e.NumChildren.V <= 0:
		return nil, fmt.Errorf("group %q has no columns", e.Name)
	}
	n.form = formObject
	n.byName = map[string]int{}
	for range e.NumChildren.V {
		child, err := s.parse(elements[len(n.elements):], n, path)
		if err != nil {
			return nil, err
		}
		if _, taken := n.byName[child.name()]; taken {
			return nil, fmt.Errorf("two columns are called %q", child.name())
		}
		n.byName[child.name()] = len(n.children)
		n.children = append(n.children, child)
		n.elements = elements[:len(n.elements)+len(child.elements)]
	}
	n.end = len(s.leaves)
	if parent != nil {
		n.unwrap()
	}
	return n, nil
}

// unwrap hides the layers that Parquet puts round lists and maps, following
// the format's rules for older two-level lists.
func (n *node) unwrap() {
	inner := n.children[0]
	if len(n.children) > 1 || inner.repetition() != format.Repeated {
		return
	}
	switch logicalOf(&n.elements[0]).(type) {
	case *format.ListType:
		n.form = formWrapper
		if len(inner.children) == 1 && inner.name() != "array" && inner.name() != n.name()+"_tuple" {
			inner.form = formWrapper
		}
	case *format.MapType:
		n.form = formWrapper
		if len(inner.children) == 2 && inner.children[0].isString() && inner.children[0].repetition() == format.Required {
			inner.form = formEntry
		}
	}
}

func (n *node) isString() bool {
	_, ok := logicalOf(&n.elements[0]).(*format.StringType)
	return ok && n.canHoldText()
}

// canHoldText also takes plain bytes, which is how some writers store strings.
func (n *node) canHoldText() bool {
	e := &n.elements[0]
	logical := logicalOf(e)
	_, isString := logical.(*format.StringType)
	return n.form == formLeaf && e.Type.V == format.ByteArray && n.repetition() != format.Repeated && (isString || logical == nil)
}

// logicalOf returns e's annotation, also where it has only the older kind.
func logicalOf(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8:
		return &format.StringType{}
	case deprecated.Enum:
		return &format.EnumType{}
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

// schemaPrefix starts a Document.Schema of this package, and gives its version.
// The rest is a file footer without rows, in base64.
const schemaPrefix = "parquet/1:"

func (s *schema) encode() (string, error) {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{Schema: s.root.elements, KeyValueMetadata: s.hints})
	return schemaPrefix + base64.StdEncoding.EncodeToString(footer), err
}

// decodeSchema returns nil for a document that did not come from Parquet.
func decodeSchema(encoded string) (*schema, error) {
	encoded, ok := strings.CutPrefix(encoded, schemaPrefix)
	if !ok {
		return nil, nil
	}
	footer, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	if _, err := decodeThrift(footer, &meta); err != nil {
		return nil, err
	}
	return newSchema(meta.Schema, meta.KeyValueMetadata)
}
