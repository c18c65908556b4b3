package inflate

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// sample returns bytes whose symbols are so uneven that some get the longest codes.
func sample(rng *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		if len(data) == 0 || rng.IntN(3) > 0 {
			data = append(data, byte(rng.ExpFloat64()*9))
			continue
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range 3 + rng.IntN(1<<rng.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data
}

func deflated(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	_, _ = w.Write(data[:len(data)/2])
	_ = w.Flush()
	_, _ = w.Write(data[len(data)/2:])
	_ = w.Close()
	return packed.Bytes()
}

// inSteps decodes with only so much more input or room at each call. It checks
// that nothing is written past the room.
func inSteps(t *testing.T, packed []byte, step, limit int) (out []byte, used int, err error) {
	var d Decoder
	out = make([]byte, limit+step+64)
	var end, given, room int
	for {
		var n int
		end, n, err = d.Decode(out[:room:room], end, slices.Clone(packed[used:given]))
		used += n
		if !bytes.Equal(out[room:room+64], make([]byte, 64)) {
			t.Fatal("bytes were written past the output")
		}
		switch {
		case errors.Is(err, ErrNeedInput) && given < len(packed):
			given = min(given+step, len(packed))
		case errors.Is(err, ErrNeedRoom) && room < limit:
			room += step
		default:
			return out[:end], used, err
		}
	}
}

// checkAgainstStandard compares both the assembly and its twin with compress/flate.
func checkAgainstStandard(t *testing.T, packed []byte, step int) {
	const limit = 1 << 18
	in := bytes.NewReader(packed)
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(in), limit))
	defer func(was bool) { useAssembly = was }(useAssembly)
	var outputs [][]byte
	for _, useAssembly = range []bool{useAssembly, false} {
		got, used, err := inSteps(t, packed, step, min(len(want)+1024, limit))
		outputs = append(outputs, got)
		switch {
		case len(want) == limit:
		case (err == nil) != (wantErr == nil):
			t.Fatalf("assembly %v: got error %v, want %v", useAssembly, err, wantErr)
		case err == nil && (!bytes.Equal(got, want) || used != len(packed)-in.Len()):
			t.Fatalf("assembly %v: got %d bytes from %d, want %d from %d", useAssembly, len(got), used, len(want), len(packed)-in.Len())
		}
	}
	if !bytes.Equal(outputs[0], outputs[1]) {
		t.Fatalf("the assembly gave %d bytes, and its twin %d", len(outputs[0]), len(outputs[1]))
	}
}

func TestAgainstStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		packed := deflated(sample(rng, 1<<rng.IntN(18)), []int{flate.HuffmanOnly, 0, 1, 6, 9}[round%5])
		for _, step := range []int{7, 1000, 1 << 18} {
			checkAgainstStandard(t, append(packed, "after"...), step)
		}
		checkAgainstStandard(t, packed[:rng.IntN(len(packed))], 1000)
		for range 5 {
			packed[rng.IntN(len(packed))] ^= 1 << rng.IntN(8)
			checkAgainstStandard(t, packed, 1<<18)
		}
	}
}

// checkBounds decodes with the input and the output against either end of
// fenced memory.
func checkBounds(in, out, packed []byte, room int) {
	packed = packed[:min(len(packed), len(in))]
	for _, ends := range [][2][]byte{
		{in[:len(packed)], out[:room]},
		{in[len(in)-len(packed):], out[len(out)-room:]},
	} {
		copy(ends[0], packed)
		_, _, _ = new(Decoder).Decode(ends[1], 0, ends[0])
	}
}

func TestBounds(t *testing.T) {
	in, out := testkit.Fenced(t, 1<<16), testkit.Fenced(t, 1<<16)
	rng := rand.New(rand.NewPCG(5, 6))
	for _, data := range [][]byte{sample(rng, 4000), make([]byte, 4000), bytes.Repeat([]byte("seventeen letters"), 240)} {
		packed := append(deflated(data, 9), make([]byte, 64)...)
		for room := range data {
			checkBounds(in, out, packed, room)
		}
		for cut := range packed {
			checkBounds(in, out, packed[:cut], len(out))
			packed[cut] ^= 0x10
			checkBounds(in, out, packed, len(out))
			packed[cut] ^= 0x10
		}
	}
}

func FuzzDecode(f *testing.F) {
	in, out := testkit.Fenced(f, 1<<16), testkit.Fenced(f, 1<<16)
	rng := rand.New(rand.NewPCG(3, 4))
	for _, size := range []int{1, 40, 600, 3000} {
		f.Add(deflated(sample(rng, size), 6), uint16(size))
	}
	f.Fuzz(func(t *testing.T, packed []byte, step uint16) {
		checkAgainstStandard(t, packed, int(step)+1)
		checkBounds(in, out, packed, int(step))
	})
}
