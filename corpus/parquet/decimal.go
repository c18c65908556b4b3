package parquet

import (
	"math/big"
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// maxDecimalBytes is four times what Arrow's widest decimal takes.
const maxDecimalBytes = 128

func isDecimal(e *format.SchemaElement, t *format.DecimalType) bool {
	switch e.Type.V {
	case format.Int32, format.Int64, format.ByteArray, format.FixedLenByteArray:
		return uint32(t.Scale) <= maxDecimalBytes && uint32(e.TypeLength.V) <= maxDecimalBytes
	}
	return false
}

// decimal writes a JSON number with all its digits.
func decimal(e *format.SchemaElement, scale int) scalar {
	physical := e.Type.V
	raw := stored(e)
	isInt := physical == format.Int32 || physical == format.Int64
	return scalar{
		func(dst []byte, v pq.Value) []byte {
			switch {
			case isInt:
				return appendDecimal(dst, big.NewInt(intOf(v)), scale)
			case len(v.ByteArray()) > maxDecimalBytes:
				return raw.appendJSON(dst, v)
			}
			stored := v.ByteArray() // in two's complement
			n := new(big.Int).SetBytes(stored)
			if len(stored) > 0 && stored[0] >= 0x80 {
				n.Sub(n, modulus(len(stored)))
			}
			return appendDecimal(dst, n, scale)
		},
		func(value []byte) (pq.Value, bool) {
			if value[0] == '"' {
				return raw.parse(value)
			}
			n, ok := parseDecimal(string(value), scale)
			switch {
			case !ok || isInt && !n.IsInt64():
				return pq.Value{}, false
			case isInt:
				return intValue(physical, n.Int64())
			case physical == format.ByteArray:
				return pq.ByteArrayValue(twosComplement(n, 0)), true
			}
			stored := twosComplement(n, int(e.TypeLength.V))
			return pq.FixedLenByteArrayValue(stored), len(stored) == int(e.TypeLength.V)
		},
	}
}

// twosComplement returns n in as few bytes as hold it, but at least in length.
func twosComplement(n *big.Int, length int) []byte {
	magnitude := n
	if n.Sign() < 0 {
		magnitude = new(big.Int).Not(n)
	}
	length = max(length, magnitude.BitLen()/8+1)
	return n.Mod(n, modulus(length)).FillBytes(make([]byte, length))
}

func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }

func appendDecimal(dst []byte, unscaled *big.Int, scale int) []byte {
	digits, negative := strings.CutPrefix(unscaled.String(), "-")
	if negative {
		dst = append(dst, '-')
	}
	if scale == 0 {
		return append(dst, digits...)
	}
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	point := len(digits) - scale
	return append(dst, digits[:point]+"."+digits[point:]...)
}

func parseDecimal(number string, scale int) (unscaled *big.Int, ok bool) {
	whole, fraction, _ := strings.Cut(number, ".")
	if len(fraction) > scale || len(number) > 4*maxDecimalBytes {
		return nil, false
	}
	return new(big.Int).SetString(whole+fraction+strings.Repeat("0", scale-len(fraction)), 10)
}
