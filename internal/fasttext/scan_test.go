package fasttext

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestHashExtendsTheSign(t *testing.T) {
	if got := Hash("é"); got != 1023043777 {
		t.Errorf("Hash(é) = %d", got)
	}
}

// plainRows is the definition of a text's rows, with no thought for speed.
func plainRows(f *File, text string) []uint32 {
	var rows, hashes []uint32
	addBucket := func(h uint64) {
		row := int(h % uint64(f.Args.Buckets))
		if f.Pruned {
			row = slices.IndexFunc(f.Kept, func(k Kept) bool { return int(k.Bucket) == row })
		}
		if row >= 0 {
			rows = append(rows, uint32(len(f.Words)+row))
		}
	}
	isSpace := func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r\x00", r) }
	for _, word := range append(strings.FieldsFunc(text, isSpace), EndOfLine) {
		if strings.HasPrefix(word, LabelPrefix) {
			continue
		}
		hashes = append(hashes, Hash(word))
		if row := slices.IndexFunc(f.Words, func(e Entry) bool { return e.Text == word }); row >= 0 {
			rows = append(rows, uint32(row))
		}
		var chars []string
		for _, b := range []byte("<" + word + ">") {
			if utf8.RuneStart(b) {
				chars = append(chars, "")
			}
			chars[len(chars)-1] += string([]byte{b})
		}
		for i := 0; i < len(chars) && word != EndOfLine; i++ {
			for n := max(int(f.Args.MinN), 1); n <= int(f.Args.MaxN) && i+n <= len(chars); n++ {
				if n > 1 || i > 0 && i < len(chars)-1 {
					addBucket(uint64(Hash(strings.Join(chars[i:i+n], ""))))
				}
			}
		}
	}
	for i := range hashes {
		h := uint64(int32(hashes[i]))
		for j := i + 1; j < min(i+int(f.Args.WordNgrams), len(hashes)); j++ {
			h = h*116049371 + uint64(int32(hashes[j]))
			addBucket(h)
		}
	}
	return rows
}

func TestScanMatchesDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{" ", " ", " ", "\n", "\x00", "\x01", "a", "b", "the", "<", ">", "é", "語", "😀", "\t", "\r", "\x0e", "\x08",
		"\x80", "\xff", EndOfLine, LabelPrefix, "__label__x"}
	const unusual = 5 // the last pieces keep a text from the vector code
	for round := range 600 {
		pieces := pieces[:len(pieces)-round%2*unusual]
		f := &File{
			Args:   Args{Buckets: 1 + random.Int32N(200), MinN: random.Int32N(4), MaxN: []int32{0, 1, 4, 4, 6}[random.IntN(5)], WordNgrams: random.Int32N(4)},
			Words:  []Entry{{Text: "the"}, {Text: EndOfLine}, {Text: "a"}, {Text: "é"}, {Text: "語語語語語語"}},
			Labels: []Entry{{Text: "__label__x"}},
			Pruned: random.IntN(2) == 0,
		}
		for bucket := range f.Args.Buckets {
			if f.Pruned && random.IntN(3) == 0 {
				f.Kept = append(f.Kept, Kept{bucket, int32(len(f.Kept))})
			}
		}
		scanner := NewIndex(f).NewScanner()
		for _, n := range []int{random.IntN(2000), random.IntN(8)} {
			var text strings.Builder
			for range n {
				repeats := 1
				if random.IntN(1000) == 0 {
					repeats = batchBytes - 2 + random.IntN(4)
				}
				if random.IntN(30) == 0 {
					repeats = 6
				}
				text.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], repeats))
			}
			var got []uint32
			scanner.Scan(text.String(), func(rows []uint32) { got = append(got, rows...) })
			if !slices.Equal(got, plainRows(f, text.String())) {
				t.Fatalf("%+v: wrong rows for %.200q", f.Args, text.String())
			}
		}
	}
}

func TestRemaindersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, divisor := range []uint32{1, 2, 3, 997, 1 << 16, 2_000_000, 1<<30 + 1, math.MaxInt32} {
		hashes := []uint32{0, divisor - 1, divisor, math.MaxUint32, math.MaxUint32 / divisor * divisor}
		for range 1000 {
			hashes = append(hashes, random.Uint32())
		}
		got := slices.Clone(hashes)
		toBuckets(got, 7, divisor)
		for i, h := range hashes {
			if got[i] != 7+h%divisor {
				t.Fatalf("7 + %d %% %d = %d", h, divisor, got[i])
			}
		}
	}
}

func TestKernelsMatchPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	const rows, stride = 128, 2 * block
	matrix := make([]float32, rows*stride)
	for i := range matrix {
		matrix[i] = float32(random.NormFloat64())
	}
	groups := []group{{random.Uint32(), 32}, {random.Uint32(), 70}, {0, 70}, {math.MaxUint32, 102}}
	for n := range 100 {
		a := make([]uint32, n)
		for i := range a {
			a[i] = random.Uint32N(rows)
		}
		got, want := [block]float32{1}, [block]float32{1}
		addBlock(&got, matrix[block:], stride, a)
		addBlockPortable(&want, matrix[block:], stride, a)
		if got != want {
			t.Fatalf("sum of %d rows: %v, want %v", n, got, want)
		}
		moved, twin := slices.Clone(matrix), slices.Clone(matrix)
		AddToRows(moved, a, matrix, matrix[:stride])
		addToRowsPortable(twin, a, matrix, matrix[:stride])
		if !slices.Equal(moved, twin) {
			t.Fatalf("adding to %d rows differs", n)
		}
		b := slices.Clone(a)
		if a, b = a[:ranks(a, groups)], b[:ranksPortable(b, groups)]; !slices.Equal(a, b) {
			t.Fatalf("ranks: %v, want %v", a, b)
		}
	}
}
