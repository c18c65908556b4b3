package unpack

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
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
	u := Open(t.Context(), stored, Limits{MaxWindow: 1 << 30, Workers: workers})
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
