package unpack

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

func member(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	if len(data)%3 == 0 {
		w.Header = gzip.Header{Name: "name", Comment: "comment", Extra: []byte("ab\x01\x00c")}
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func words(rng *rand.Rand, size int) []byte {
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "word%d ", rng.IntN(500))
	}
	return text[:size]
}

// salvage returns all that a reader gives, and its reports of damage.
func salvage(t *testing.T, stored io.Reader, workers int) (data []byte, faults string) {
	u := Open(t.Context(), stored, Options{MaxWindow: 1 << 30, Workers: workers})
	defer u.Release()
	for {
		part, err := io.ReadAll(u)
		data = append(data, part...)
		if err == nil {
			return data, faults
		}
		faults += fmt.Sprintln(len(data), err)
		if !u.Resume() {
			return data, faults
		}
	}
}

func TestMembersDoNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	rng := rand.New(rand.NewPCG(1, 2))
	var plain, packed []byte
	for i := range 120 {
		data := words(rng, rng.IntN(1<<rng.IntN(18)))
		level := gzip.BestSpeed
		if i%10 == 5 { // a member inside a member, where no guess can be right
			data = member(data, level)
			level = gzip.NoCompression
		}
		plain = append(plain, data...)
		packed = append(packed, member(data, level)...)
	}
	for round := range 15 {
		want, wantFaults := salvage(t, iotest.HalfReader(bytes.NewReader(packed)), 1)
		if round == 0 && (!bytes.Equal(want, plain) || wantFaults != "") {
			t.Fatalf("got %d of %d bytes, and %s", len(want), len(plain), wantFaults)
		}
		if got, faults := salvage(t, bytes.NewReader(packed), 4); !bytes.Equal(got, want) || faults != wantFaults || round > 0 && faults == "" {
			t.Fatalf("four workers gave %d bytes and\n%s\none gave %d and\n%s", len(got), faults, len(want), wantFaults)
		}
		packed[rng.IntN(len(packed))] ^= 0x55
	}
	if alive := batchesAlive.Load(); alive != 0 {
		t.Errorf("%d batches are left", alive)
	}
}

// checkAgainstStandard holds a reader to compress/gzip: the same bytes from a
// sound file, and damage, never the end, from any other.
func checkAgainstStandard(t *testing.T, packed []byte, workers int) {
	const limit = 1 << 20
	if !IsGzip(packed) {
		return
	}
	var want []byte
	standard, wantErr := gzip.NewReader(bytes.NewReader(packed))
	if wantErr == nil {
		want, wantErr = io.ReadAll(io.LimitReader(standard, limit))
	}
	u := Open(t.Context(), bytes.NewReader(packed), Options{Workers: workers})
	defer u.Release()
	got, err := io.ReadAll(io.LimitReader(u, limit))
	_, damaged := errors.AsType[*Damage](err)
	switch {
	case len(want) == limit, damaged && wantErr != nil:
	case err != nil:
		t.Fatalf("got %v, want %v", err, wantErr)
	case wantErr != nil && !isPadded(packed):
		t.Fatalf("got %d bytes and the end, want %v", len(got), wantErr)
	case !bytes.Equal(got, want):
		t.Fatalf("got %d bytes, want %d", len(got), len(want))
	}
}

// isPadded reports whether only zeros follow whole members, which gzip -d allows.
func isPadded(packed []byte) bool {
	rest := bytes.NewBuffer(packed)
	for len(bytes.TrimLeft(rest.Bytes(), "\x00")) > 0 {
		r, err := gzip.NewReader(rest)
		if err != nil {
			return false
		}
		r.Multistream(false)
		if _, err := io.Copy(io.Discard, r); err != nil {
			return false
		}
	}
	return true
}

func threeMembers() []byte {
	rng := rand.New(rand.NewPCG(5, 6))
	return slices.Concat(member(words(rng, 600), 6), member(words(rng, 900), 9), member(words(rng, 50), 0))
}

func TestEveryCutAndFlip(t *testing.T) {
	packed := threeMembers()
	for at := range packed {
		checkAgainstStandard(t, packed[:at], 1+at%2)
		for bit := range 8 {
			packed[at] ^= 1 << bit
			checkAgainstStandard(t, packed, 1+bit%2)
			packed[at] ^= 1 << bit
		}
	}
}

func FuzzGzip(f *testing.F) {
	f.Add(threeMembers(), true)
	f.Add(slices.Concat(member(nil, 6), member([]byte("a"), 6), make([]byte, 9)), false)
	f.Fuzz(func(t *testing.T, packed []byte, parallel bool) {
		workers := 1
		if parallel {
			workers = 2
		}
		checkAgainstStandard(t, packed, workers)
	})
}

// longFrame compresses as zstd --long=29 does to a pipe.
func longFrame(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := zstd.NewWriter(&packed, zstd.WithWindowSize(16<<20), zstd.WithEncoderConcurrency(1))
	_, _ = w.Write(data[:1])
	_ = w.Flush()
	_, _ = w.Write(data[1:])
	_ = w.Close()
	packed.Bytes()[windowByte] = (29 - 10) << 3
	return packed.Bytes()
}

func TestWindowCostsOnlyWhatFillsIt(t *testing.T) {
	small := words(rand.New(rand.NewPCG(3, 4)), 300_000)
	packed := append(longFrame(small), longFrame(small)...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, faults := salvage(t, bytes.NewReader(packed), 1)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !bytes.Equal(got, append(small, small...)) || faults != "" || allocated > 2*firstWindow {
		t.Errorf("got %d bytes and %q, and allocated %d", len(got), faults, allocated)
	}
}

func TestWindowGrows(t *testing.T) {
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	want := bytes.Join([][]byte{noise, make([]byte, firstWindow+1<<20), noise}, nil)
	packed := longFrame(want)
	if len(packed) > len(noise)*3/2 {
		t.Fatal("no match reaches past the first window")
	}
	if got, faults := salvage(t, bytes.NewReader(packed), 1); !bytes.Equal(got, want) || faults != "" {
		t.Errorf("got %d of %d bytes, and %q", len(got), len(want), faults)
	}
}
