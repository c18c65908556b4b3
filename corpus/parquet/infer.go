package parquet

import (
	"math"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

const (
	// An object with more keys is a map in disguise, and stays JSON.
	maxKeys = 256
	// So does whatever is nested deeper.
	maxNesting = 30
	// maxColumns bounds a file's columns, and apart from them its nested keys.
	maxColumns = 4096
)

// kinds is a set of the kinds of JSON value, null aside.
type kinds uint16

const (
	kindBoolean  kinds = 1 << iota
	kindInteger        // that any of int64, uint64 and float64 holds
	kindNegative       // an integer below zero
	kindWide           // an integer beyond 2^53
	kindUnsigned       // an integer beyond int64
	kindFloat
	kindString
	kindList
	kindObject
	kindOther // what only a JSON column holds exactly
)

// A shape sums up the JSON values seen in one place.
type shape struct {
	name    string
	seen    kinds
	element *shape   // of the lists
	members []*shape // of the objects, by first appearance
	byName  map[string]*shape
	objects int // how many objects were seen here
	lastIn  int // the parent's count of objects when this member was last seen
}

// seed gives the shape a type that a stage has declared, as if it had seen a value of it.
func (s *shape) seed(typed refinedweb.Column) {
	switch typed.Kind {
	case refinedweb.KindBool:
		s.seen |= kindBoolean
	case refinedweb.KindInt:
		s.seen |= kindInteger
	case refinedweb.KindFloat:
		s.seen |= kindFloat
	case refinedweb.KindString:
		s.seen |= kindString
	case refinedweb.KindList:
		s.beginList()
		for _, element := range typed.Of {
			s.element.seed(element)
		}
	case refinedweb.KindObject:
		s.seen |= kindObject
		for _, member := range typed.Of {
			s.member(member.Name).seed(member)
		}
	}
}

func (s *shape) beginList() {
	s.seen |= kindList
	if s.element == nil {
		s.element = &shape{name: "element"}
	}
}

// member returns the shape of the objects' member of that name, new or not.
func (s *shape) member(name string) *shape {
	if s.byName == nil {
		s.byName = map[string]*shape{}
	}
	if s.byName[name] == nil {
		s.byName[name] = &shape{name: name}
		s.members = append(s.members, s.byName[name])
	}
	return s.byName[name]
}

// add takes in a value. Each new key uses up one of room.
func (s *shape) add(value []byte, depth int, room *int) {
	if isNull(value) || s.seen&kindOther != 0 {
		return
	}
	switch c := value[0]; {
	case c == '"':
		s.seen |= kindString
	case c == 't' || c == 'f':
		s.seen |= kindBoolean
	case c != '[' && c != '{':
		s.seen |= numberKind(value)
	case depth == maxNesting:
		s.seen |= kindOther
	case c == '{':
		s.seen |= s.addMembers(itemsOf(value), depth+1, room)
	default:
		s.beginList()
		elements := itemsOf(value)
		for element := elements.next(); element != nil; element = elements.next() {
			s.element.add(element, depth+1, room)
		}
	}
}

func (s *shape) addMembers(members items, depth int, room *int) kinds {
	s.objects++
	for quoted := members.next(); quoted != nil; quoted = members.next() {
		name := unquoted(quoted)
		member := s.byName[string(name)]
		if member == nil {
			if len(s.members) >= maxKeys || *room == 0 {
				return kindOther
			}
			*room--
			member = s.member(string(name))
		}
		if member.lastIn == s.objects {
			return kindOther // a key given twice
		}
		member.lastIn = s.objects
		member.add(members.next(), depth, room)
	}
	return kindObject
}

func numberKind(number []byte) kinds {
	if !isInteger(number) {
		return floatKind(number)
	}
	n, err := strconv.ParseInt(jsonl.String(number), 10, 64)
	switch {
	case err != nil:
		if _, err := strconv.ParseUint(jsonl.String(number), 10, 64); err == nil {
			return kindUnsigned
		}
		return kindOther
	case n < -1<<53:
		return kindNegative | kindWide
	case n < 0:
		return kindNegative
	case n > 1<<53:
		return kindWide
	}
	return kindInteger
}

// floatKind refuses numbers with more range or digits than a float64 has.
func floatKind(number []byte) kinds {
	const maxDigits = 17
	var digits, significant int
	for _, c := range number {
		if c|0x20 == 'e' {
			break
		}
		if c-'1' < 9 {
			digits++
			significant = digits
		} else if c == '0' && digits > 0 {
			digits++
		}
	}
	x, err := strconv.ParseFloat(jsonl.String(number), 64)
	if err != nil || significant > maxDigits || significant > 1 && math.Abs(x) < 0x1p-1022 || significant > 0 && x == 0 {
		return kindOther
	}
	return kindFloat
}

// appendElements appends the narrowest type that holds every value seen.
func (s *shape) appendElements(elements []format.SchemaElement) []format.SchemaElement {
	e := format.SchemaElement{Name: s.name, RepetitionType: thrift.New(format.Optional)}
	only := func(k kinds) bool { return s.seen&^k == 0 }
	switch {
	case s.seen == 0:
		e.Type.Set(format.Int32)
		e.LogicalType.Value = &format.NullType{}
	case only(kindBoolean):
		e.Type.Set(format.Boolean)
	case only(kindInteger | kindNegative | kindWide):
		e.Type.Set(format.Int64)
	case only(kindInteger | kindWide | kindUnsigned):
		e.Type.Set(format.Int64)
		annotate(&e, &format.IntType{BitWidth: 64}, deprecated.Uint64)
	case only(kindInteger | kindNegative | kindFloat):
		e.Type.Set(format.Double)
	case only(kindString):
		e = stringElement(s.name)
	case only(kindList):
		e.NumChildren.Set(1)
		annotate(&e, &format.ListType{}, deprecated.List)
		list := format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: e.NumChildren}
		return s.element.appendElements(append(elements, e, list))
	case only(kindObject) && len(s.members) > 0: // Parquet has no empty struct
		e.NumChildren.Set(int32(len(s.members)))
		elements = append(elements, e)
		for _, member := range s.members {
			elements = member.appendElements(elements)
		}
		return elements
	default:
		e.Type.Set(format.ByteArray)
		annotate(&e, &format.JsonType{}, deprecated.Json)
	}
	return append(elements, e)
}

func stringElement(name string) format.SchemaElement {
	e := format.SchemaElement{Name: name, Type: thrift.New(format.ByteArray), RepetitionType: thrift.New(format.Optional)}
	annotate(&e, &format.StringType{}, deprecated.UTF8)
	return e
}

// annotate sets both kinds of annotation, as the format asks of writers.
func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
}
