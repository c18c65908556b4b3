package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// A scalar converts the values of one type to JSON and back, without loss.
type scalar struct {
	// appendJSON appends a value that is not null.
	appendJSON func(dst []byte, v pq.Value) []byte
	// appendPlain appends a JSON value in Parquet's PLAIN encoding, except that
	// a boolean takes a byte. It fails if the type cannot hold the value.
	appendPlain func(dst, value []byte) ([]byte, bool)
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
			return scalar{stringToJSON, stringToPlain}
		}
	case *format.JsonType:
		if physical == format.ByteArray {
			return scalar{embeddedToJSON, embeddedToPlain}
		}
	case *format.UUIDType:
		if physical == format.FixedLenByteArray && e.TypeLength.V == 16 {
			return scalar{uuidToJSON, uuidToPlain}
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
		return scalar{stored(e).appendJSON, func(dst, _ []byte) ([]byte, bool) { return dst, false }}
	}
	return stored(e)
}

func stored(e *format.SchemaElement) scalar {
	switch physical := e.Type.V; physical {
	case format.Boolean:
		return scalar{booleanToJSON, booleanToPlain}
	case format.Int32, format.Int64:
		return integer(physical, 64, true)
	case format.Int96:
		return scalar{int96ToJSON, int96ToPlain}
	case format.Float:
		return float(32)
	case format.Double:
		return float(64)
	case format.FixedLenByteArray:
		return scalar{bytesToJSON, func(dst, value []byte) ([]byte, bool) { return fixedToPlain(dst, value, int(e.TypeLength.V)) }}
	}
	return scalar{bytesToJSON, bytesToPlain}
}

func booleanToJSON(dst []byte, v pq.Value) []byte { return strconv.AppendBool(dst, v.Boolean()) }

func booleanToPlain(dst, value []byte) ([]byte, bool) {
	if value[0] == 't' {
		return append(dst, 1), true
	}
	return append(dst, 0), value[0] == 'f'
}

func intOf(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// appendInt fails if n is too large for the physical type.
func appendInt(dst []byte, physical format.Type, n int64) ([]byte, bool) {
	if physical == format.Int32 {
		return le.AppendUint32(dst, uint32(n)), int64(int32(n)) == n
	}
	return le.AppendUint64(dst, uint64(n)), true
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
		func(dst, value []byte) ([]byte, bool) {
			if signed {
				n, err := strconv.ParseInt(string(value), 10, bits)
				dst, _ = appendInt(dst, physical, n)
				return dst, err == nil
			}
			n, err := strconv.ParseUint(string(value), 10, bits)
			dst, _ = appendInt(dst, physical, int64(n))
			return dst, err == nil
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
		func(dst, value []byte) ([]byte, bool) {
			for _, name := range notFinite {
				if string(value) == name {
					value = value[1 : len(value)-1]
				}
			}
			x, err := strconv.ParseFloat(string(value), bits)
			ok := err == nil && (!isInteger(value) || len(value) < 8 || strconv.FormatFloat(x, 'f', 0, 64) == string(value))
			if bits == 32 {
				return le.AppendUint32(dst, math.Float32bits(float32(x))), ok
			}
			return le.AppendUint64(dst, math.Float64bits(x)), ok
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

// withLength fills in the length of a byte array that was begun at start.
func withLength(dst []byte, start int) []byte {
	le.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func stringToJSON(dst []byte, v pq.Value) []byte {
	return jsonl.AppendQuoted(dst, string(v.ByteArray()))
}

func stringToPlain(dst, value []byte) ([]byte, bool) {
	if value[0] != '"' {
		return dst, false
	}
	return withLength(appendUnquoted(le.AppendUint32(dst, 0), value), len(dst)), true
}

func bytesToJSON(dst []byte, v pq.Value) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes()), '"')
}

func appendDecoded(dst, value []byte) ([]byte, bool) {
	if value[0] != '"' {
		return dst, false
	}
	dst, err := base64.StdEncoding.Strict().AppendDecode(dst, value[1:len(value)-1])
	return dst, err == nil
}

func bytesToPlain(dst, value []byte) ([]byte, bool) {
	out, ok := appendDecoded(le.AppendUint32(dst, 0), value)
	return withLength(out, len(dst)), ok
}

func fixedToPlain(dst, value []byte, length int) ([]byte, bool) {
	out, ok := appendDecoded(dst, value)
	return out, ok && len(out)-len(dst) == length
}

func uuidToJSON(dst []byte, v pq.Value) []byte {
	return jsonl.AppendQuoted(dst, uuid.UUID(v.ByteArray()).String())
}

func uuidToPlain(dst, value []byte) ([]byte, bool) {
	id, err := uuid.ParseBytes(value)
	return append(dst, id[:]...), err == nil && `"`+id.String()+`"` == string(value)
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

func embeddedToPlain(dst, value []byte) ([]byte, bool) {
	if quoted, ok := unquoteEmbedded(value); ok {
		value = quoted
	}
	return append(le.AppendUint32(dst, uint32(len(value))), value...), true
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
	inner := appendUnquoted(nil, rest[:valueLength(rest)])
	requoted := string(jsonl.AppendQuoted(nil, string(inner)))
	return inner, strings.TrimSuffix(string(rest), "}") == requoted && !isEmbeddable(inner)
}
