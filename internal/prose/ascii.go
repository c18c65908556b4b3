package prose

// These helpers look at eight bytes at once. A mask has the top bit of each
// matching byte set.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// load returns the eight bytes at text[i], the first in the lowest place.
func load(text string, i int) uint64 {
	b := text[i : i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// between masks the ASCII bytes of w from lo to hi.
func between(w, lo, hi uint64) uint64 {
	low := w &^ highBits
	return (low + (0x80-lo)*lowBits) &^ (low + (0x7f-hi)*lowBits) &^ w & highBits
}

func asciiLetters(w uint64) uint64 { return between(w|0x20*lowBits, 'a', 'z') }
