package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"uuid"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// A scalar converts the values of one type to JSON and back, without loss.
type scalar struct {
	// appendJSON appends a value that is not null.
	appendJSON func(dst []byte, v pq.Value) []byte
	// parse fails if the type cannot hold the JSON value. The result may point into it.
	parse func(value []byte) (pq.Value, bool)
}

var le = binary.LittleEndian

// scalarOf picks the most readable JSON that is exact. A type that it does not
// know travels as the numbers or bytes that store it.
func scalarOf(e *format.SchemaElement) scalar {
	physical := e.Type.V
	isInt := physical == format.Int32 || physical == format.Int64
	switch t := logicalOf(e).(type) {
	case *format.StringType, *format.EnumType:
		if physical == format.ByteArray {
			return scalar{stringToJSON, parseString}
		}
	case *format.JsonType:
		if physical == format.ByteArray {
			return scalar{embeddedToJSON, parseEmbedded}
		}
	case *format.UUIDType:
		if physical == format.FixedLenByteArray && e.TypeLength.V == 16 {
			return scalar{uuidToJSON, parseUUID}
		}
	case *format.IntType:
		if isInt {
			return integer(physical, int(t.BitWidth), t.IsSigned)
		}
	case *format.DecimalType:
		if isDecimal(e, t) {
			return decimal(e, int(t.Scale))
		}
	case *format.DateType:
		if isInt {
			return date().scalar(physical)
		}
	case *format.TimeType:
		if isInt {
			return timeOfDay(t.Unit).scalar(physical)
		}
	case *format.TimestampType:
		if isInt {
			return timestamp(t).scalar(physical)
		}
	case *format.NullType:
		return scalar{stored(e).appendJSON, func([]byte) (pq.Value, bool) { return pq.Value{}, false }}
	}
	return stored(e)
}

func stored(e *format.SchemaElement) scalar {
	switch physical := e.Type.V; physical {
	case format.Boolean:
		return scalar{booleanToJSON, parseBoolean}
	case format.Int32, format.Int64:
		return integer(physical, 64, true)
	case format.Int96:
		return scalar{int96ToJSON, parseInt96}
	case format.Float:
		return float(32)
	case format.Double:
		return float(64)
	case format.FixedLenByteArray:
		return scalar{bytesToJSON, func(value []byte) (pq.Value, bool) { return parseFixed(value, int(e.TypeLength.V)) }}
	}
	return scalar{bytesToJSON, parseBytes}
}

func booleanToJSON(dst []byte, v pq.Value) []byte { return strconv.AppendBool(dst, v.Boolean()) }

func parseBoolean(value []byte) (pq.Value, bool) {
	return pq.BooleanValue(value[0] == 't'), value[0] == 't' || value[0] == 'f'
}

func intOf(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// intValue fails if n is too large for the physical type.
func intValue(physical format.Type, n int64) (pq.Value, bool) {
	if physical == format.Int32 {
		return pq.Int32Value(int32(n)), int64(int32(n)) == n
	}
	return pq.Int64Value(n), true
}

func integer(physical format.Type, bits int, signed bool) scalar {
	if physical == format.Int32 {
		bits = min(bits, 32)
	}
	return scalar{
		func(dst []byte, v pq.Value) []byte {
			switch {
			case signed:
				return strconv.AppendInt(dst, intOf(v), 10)
			case physical == format.Int32:
				return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
			}
			return strconv.AppendUint(dst, v.Uint64(), 10)
		},
		func(value []byte) (pq.Value, bool) {
			if signed {
				n, err := strconv.ParseInt(jsonl.String(value), 10, bits)
				v, _ := intValue(physical, n)
				return v, err == nil
			}
			n, err := strconv.ParseUint(jsonl.String(value), 10, bits)
			v, _ := intValue(physical, int64(n)) // it is stored as the signed number of the same bits
			return v, err == nil
		},
	}
}

// notFinite spells the floats for which JSON has no number.
var notFinite = [...]string{`"NaN"`, `"Infinity"`, `"-Infinity"`}

func float(bits int) scalar {
	return scalar{
		func(dst []byte, v pq.Value) []byte {
			if bits == 32 {
				return appendFloat(dst, float64(v.Float()), bits)
			}
			return appendFloat(dst, v.Double(), bits)
		},
		func(value []byte) (pq.Value, bool) {
			number := jsonl.String(value)
			if slices.Contains(notFinite[:], number) {
				number = strings.Trim(number, `"`)
			}
			x, err := strconv.ParseFloat(number, bits)
			rounded := isInteger(value) && len(value) >= 8 && strconv.FormatFloat(x, 'f', 0, 64) != number
			if bits == 32 {
				return pq.FloatValue(float32(x)), err == nil && !rounded
			}
			return pq.DoubleValue(x), err == nil && !rounded
		},
	}
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	switch abs := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, notFinite[0]...)
	case math.IsInf(x, 1):
		return append(dst, notFinite[1]...)
	case math.IsInf(x, -1):
		return append(dst, notFinite[2]...)
	case abs >= 1e16 || abs < 1e-6 && x != 0:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	case x == math.Trunc(x):
		return strconv.AppendFloat(dst, x, 'f', 1, bits) // so that readers infer a float
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}

func stringToJSON(dst []byte, v pq.Value) []byte {
	return jsonl.AppendQuoted(dst, jsonl.String(v.ByteArray()))
}

func parseString(value []byte) (pq.Value, bool) {
	if value[0] != '"' {
		return pq.Value{}, false
	}
	return pq.ByteArrayValue(unquoted(value)), true
}

func bytesToJSON(dst []byte, v pq.Value) []byte {
	dst = append(dst, '"')
	dst = base64.StdEncoding.AppendEncode(dst, v.Bytes())
	return append(dst, '"')
}

func parseBytes(value []byte) (pq.Value, bool) {
	if value[0] != '"' {
		return pq.Value{}, false
	}
	decoded, err := base64.StdEncoding.Strict().AppendDecode(nil, value[1:len(value)-1])
	return pq.ByteArrayValue(decoded), err == nil
}

func parseFixed(value []byte, length int) (pq.Value, bool) {
	v, ok := parseBytes(value)
	return pq.FixedLenByteArrayValue(v.ByteArray()), ok && len(v.ByteArray()) == length
}

func uuidToJSON(dst []byte, v pq.Value) []byte {
	return jsonl.AppendQuoted(dst, uuid.UUID(v.ByteArray()).String())
}

func parseUUID(value []byte) (pq.Value, bool) {
	id, err := uuid.Parse(jsonl.Unquote(jsonl.String(value)))
	return pq.FixedLenByteArrayValue(id[:]), err == nil && `"`+id.String()+`"` == string(value)
}

// A value of a JSON column travels as itself. One that could not stand in a
// line of JSON, or would read as a missing value, is quoted inside an object
// that starts so.
const quotedJSON = `{"$json":`

func embeddedToJSON(dst []byte, v pq.Value) []byte {
	if isEmbeddable(v.ByteArray()) {
		return append(dst, v.ByteArray()...)
	}
	return append(stringToJSON(append(dst, quotedJSON...), v), '}')
}

func parseEmbedded(value []byte) (pq.Value, bool) {
	if quoted, ok := unquoteEmbedded(value); ok {
		value = quoted
	}
	return pq.ByteArrayValue(value), true
}

func isEmbeddable(value []byte) bool {
	if jsonl.Check(value) != nil || len(bytes.TrimSpace(value)) < len(value) || !utf8.Valid(value) || isNull(value) || bytes.ContainsAny(value, "\r\n") {
		return false
	}
	_, isQuoted := unquoteEmbedded(value)
	return !isQuoted
}

// unquoteEmbedded undoes exactly the quoting that embeddedToJSON does.
func unquoteEmbedded(value []byte) ([]byte, bool) {
	rest, ok := bytes.CutPrefix(value, []byte(quotedJSON))
	if !ok || rest[0] != '"' {
		return nil, false
	}
	inner := unquoted(rest[:valueLength(rest)])
	requoted := string(jsonl.AppendQuoted(nil, string(inner)))
	return inner, strings.TrimSuffix(string(rest), "}") == requoted && !isEmbeddable(inner)
}
