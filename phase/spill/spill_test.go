package spill

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// sample writes random data to three sections, and returns the file and what each holds.
func sample(tb testing.TB, appends, size int, memory int64) (path string, want [3][]byte) {
	path = filepath.Join(tb.TempDir(), "spill")
	w, err := Create(path, len(want), memory)
	if err != nil {
		tb.Fatal(err)
	}
	random := rand.NewChaCha8([32]byte{})
	for range appends {
		section, data := random.Uint64()%3, make([]byte, random.Uint64()%uint64(size))
		_, _ = random.Read(data)
		w.Append(int(section), data)
		want[section] = append(want[section], data...)
	}
	if err := w.Commit(); err != nil {
		tb.Fatal(err)
	}
	return path, want
}

func readAll(path string) (got [3][]byte, err error) {
	f, err := Open(path)
	if err != nil {
		return got, err
	}
	defer f.Close()
	for i := range got {
		s := f.Section(i)
		for s.More() {
			got[i] = s.Next(got[i], len(s.block))
		}
		err = cmp.Or(err, s.Err())
	}
	return got, err
}

func TestSectionsReadBackUnderAnyMemory(t *testing.T) {
	for _, memory := range []int64{0, 100 << 10, 1 << 30} {
		path, want := sample(t, 100, 90_000, memory)
		if got, err := readAll(path); err != nil || !slices.EqualFunc(got[:], want[:], bytes.Equal) {
			t.Errorf("memory %d: other data came back, error %v", memory, err)
		}
	}
}

func TestEveryCutAndFlippedByteIsNoticed(t *testing.T) {
	path, _ := sample(t, 12, 60, 0)
	whole, _ := os.ReadFile(path)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			if _, err := readAll(path); !errors.As(err, new(*CorruptError)) {
				t.Fatalf("damage at byte %d of %d: got %v", i, len(whole), err)
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	path, want := sample(f, 12, 60, 0)
	whole, _ := os.ReadFile(path)
	f.Add(whole)
	f.Add([]byte("RWSP\x01\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readAll(path); err == nil && !slices.EqualFunc(got[:], want[:], bytes.Equal) {
			t.Error("changed data passed the checksums")
		}
	})
}

func TestSorterAgreesWithSlicesSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 256, 257, 40_000} {
		for _, memory := range []int64{0, 1 << 30} {
			dir := t.TempDir()
			sorter := NewSorter(dir, memory)
			want := make([]Pair, n)
			for i := range want {
				want[i] = Pair{random.Uint64() >> random.IntN(65), random.Uint64() >> random.IntN(65)}
				sorter.Add(want[i])
			}
			slices.SortFunc(want, func(a, b Pair) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value)) })
			for range 2 {
				if got := slices.Collect(sorter.Sorted); sorter.Err() != nil || !slices.Equal(got, want) {
					t.Fatalf("%d pairs in %d bytes: wrong order, error %v", n, memory, sorter.Err())
				}
			}
			sorter.Close()
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%d files left", len(left))
			}
		}
	}
}
