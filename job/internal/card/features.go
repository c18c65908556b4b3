package card

// The datasets library takes the columns and their types from the start of the
// first file, and fails on a later record that does not fit them: one with another
// field, or with a list where the first had only []. So where a look at the start
// of several files shows that the first would mislead it, the card lists the columns.

import (
	"encoding/json/jsontext"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

const (
	sampledFiles     = 32
	sampledDocuments = 64 // of each
	// inferredBytes is how much of the first file the library looks at.
	inferredBytes = 10 << 20
	// maxMembers is more than a record has, unless its keys are data.
	maxMembers = 500
)

// Kinds of column beside the root package's.
const (
	kindNull  refinedweb.Kind = 0
	kindMixed refinedweb.Kind = -1
)

// features returns the columns of some files as YAML, or "" if the library can
// do without them, or if they have no one type.
func (c Card) features(files []File) string {
	files = slices.DeleteFunc(slices.Clone(files), func(file File) bool { return file.Empty || file.Moved })
	if len(files) == 0 {
		return ""
	}
	var first, all table
	first.sample(c.Read(files[0].Name), sampledDocuments)
	sampled := min(len(files), sampledFiles)
	for i := range sampled {
		all.sample(c.Read(files[i*len(files)/sampled].Name), sampledDocuments)
	}
	for _, declared := range c.Columns {
		if i := indexOf(all.Of, declared.Name); i >= 0 {
			declare(&all.Of[i], declared)
		}
	}
	if len(all.schemas) == 1 || len(all.schemas) == 0 && covers(first.Column, all.Column) {
		return ""
	}
	all.sample(c.Read(files[0].Name), math.MaxInt) // to miss nothing that the library would find
	if isMixed(all.Column) || len(all.Of) == 0 {
		return ""
	}
	return membersYAML(all.Column)
}

// A table is what some documents show of their columns.
type table struct {
	refinedweb.Column
	schemas []string // of those from typed files; each once
}

// sample observes so many documents, or as many as the library would.
func (t *table) sample(docs iter.Seq[refinedweb.Document], documents int) {
	var text strings.Reader
	values := jsontext.NewDecoder(&text)
	t.Kind = refinedweb.KindObject
	bytes := 0
	for doc := range docs {
		if doc.Schema != "" && !slices.Contains(t.schemas, doc.Schema) {
			t.schemas = append(t.schemas, doc.Schema)
		}
		for _, field := range doc.Fields {
			text.Reset(field.JSON())
			values.Reset(&text, jsontext.AllowInvalidUTF8(true))
			observe(member(&t.Column, field.Name), values)
			bytes += len(field.Value)
		}
		documents--
		if documents == 0 || bytes > inferredBytes {
			return
		}
	}
}

// observe widens a column to hold the next value.
func observe(column *refinedweb.Column, values *jsontext.Decoder) {
	token, _ := values.ReadToken() // an error gives a token of no kind
	switch token.Kind() {
	case 'n':
	case 't', 'f':
		widen(column, refinedweb.KindBool)
	case '"':
		widen(column, refinedweb.KindString)
	case '0':
		if strings.ContainsAny(token.String(), ".eE") {
			widen(column, refinedweb.KindFloat)
		} else {
			widen(column, refinedweb.KindInt)
		}
	case '[':
		widen(column, refinedweb.KindList)
		element := member(column, "")
		for next := values.PeekKind(); next != ']' && next != 0; next = values.PeekKind() {
			observe(element, values)
		}
		_, _ = values.ReadToken()
	case '{':
		widen(column, refinedweb.KindObject)
		for name, err := values.ReadToken(); err == nil && name.Kind() != '}'; name, err = values.ReadToken() {
			observe(member(column, name.String()), values)
		}
	default:
		column.Kind = kindMixed
	}
}

// declare widens a column to the type that a stage gives it.
func declare(column *refinedweb.Column, declared refinedweb.Column) {
	widen(column, declared.Kind)
	for _, part := range declared.Of {
		if declared.Kind == refinedweb.KindList {
			part.Name = ""
		}
		declare(member(column, part.Name), part)
	}
}

func widen(column *refinedweb.Column, kind refinedweb.Kind) { column.Kind = wider(column.Kind, kind) }

// wider returns the kind that holds the values of both.
func wider(a, b refinedweb.Kind) refinedweb.Kind {
	switch {
	case a == b || b == kindNull:
		return a
	case a == kindNull:
		return b
	case min(a, b) == refinedweb.KindInt && max(a, b) == refinedweb.KindFloat:
		return refinedweb.KindFloat
	}
	return kindMixed
}

// member finds or adds a member of an object. A list's element is its member "".
func member(column *refinedweb.Column, name string) *refinedweb.Column {
	if i := indexOf(column.Of, name); i >= 0 {
		return &column.Of[i]
	}
	if len(column.Of) == maxMembers {
		column.Kind = kindMixed
		return new(refinedweb.Column)
	}
	column.Of = append(column.Of, refinedweb.Column{Name: name})
	return &column.Of[len(column.Of)-1]
}

func indexOf(columns []refinedweb.Column, name string) int {
	return slices.IndexFunc(columns, func(column refinedweb.Column) bool { return column.Name == name })
}

// covers reports whether a holds the values of b.
func covers(a, b refinedweb.Column) bool {
	for _, part := range b.Of {
		if i := indexOf(a.Of, part.Name); i < 0 || !covers(a.Of[i], part) {
			return false
		}
	}
	return wider(a.Kind, b.Kind) == a.Kind
}

func isMixed(column refinedweb.Column) bool {
	return column.Kind == kindMixed || slices.ContainsFunc(column.Of, isMixed)
}

var dtypes = map[refinedweb.Kind]string{
	kindNull: "null", refinedweb.KindBool: "bool", refinedweb.KindInt: "int64", refinedweb.KindFloat: "float64", refinedweb.KindString: "string",
}

func membersYAML(object refinedweb.Column) string {
	members := make([]string, len(object.Of))
	for i, column := range object.Of {
		members[i] = fmt.Sprintf("{name: %s, %s}", quote(column.Name), typeYAML(column))
	}
	return "[" + strings.Join(members, ", ") + "]"
}

func typeYAML(column refinedweb.Column) string {
	switch column.Kind {
	case refinedweb.KindObject:
		return "struct: " + membersYAML(column)
	case refinedweb.KindList:
		return "list: {" + typeYAML(*member(&column, "")) + "}"
	}
	return "dtype: " + quote(dtypes[column.Kind])
}
