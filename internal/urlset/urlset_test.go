package urlset

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func write(t *testing.T, hashes []uint64, parts int) string {
	dir := t.TempDir()
	for part := range parts {
		own := slices.DeleteFunc(slices.Clone(hashes), func(h uint64) bool { return PartOf(h, parts) != part })
		if err := WritePart(filepath.Join(dir, PartName(part, parts)), slices.Values(own)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSetHoldsExactlyItsHashes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, perBlock, perBlock + 1, 6000} {
		hashes := make([]uint64, n)
		for i := range hashes {
			hashes[i] = random.Uint64() &^ 1
		}
		slices.Sort(hashes)
		for _, parts := range []int{1, 4} {
			set, err := Open(write(t, slices.Sorted(slices.Values(slices.Repeat(hashes, 2))), parts))
			if err != nil {
				t.Fatal(err)
			}
			defer set.Close()
			for _, hash := range hashes {
				in, _ := set.Contains(hash)
				if out, err := set.Contains(hash + 1); !in || out || err != nil {
					t.Fatalf("%d hashes in %d parts: member %v, stranger %v, error %v", n, parts, in, out, err)
				}
			}
			var listed []uint64
			for part := range 2 {
				if err := set.Each(part, 2, func(h uint64) { listed = append(listed, h) }); err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(listed, hashes) || set.Count != uint64(n) {
				t.Errorf("%d hashes in %d parts: listed %d, counted %d", n, parts, len(listed), set.Count)
			}
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	dir := write(t, []uint64{1, 2, 3}, 1)
	path := filepath.Join(dir, PartName(0, 1))
	whole, _ := os.ReadFile(path)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{whole[:i], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			set, err := Open(dir)
			if err == nil {
				_, err = set.Contains(2)
				set.Close()
			}
			if err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
}

func TestOnlySchemeAndHostIgnoreCase(t *testing.T) {
	if Hash("HTTP://Example.COM/a?b") != Hash("http://example.com/a?b") {
		t.Error("scheme and host differ by case")
	}
	for _, other := range []string{"http://u@example.com/A?b", "http://u@example.com/a?B", "http://U@example.com/a?b"} {
		if Hash(other) == Hash("http://u@example.com/a?b") {
			t.Errorf("%s lost its case", other)
		}
	}
}
