package suffixarray

import "math"

// A window's minimizer is the least hash among its k-grams, so equal windows
// have equal minimizers. Neighbouring windows mostly share theirs, and such a
// row of windows is a segment: at the default length, 16 windows on average,
// which cover 65 tokens. Each window is in exactly one segment.
//
// Windows that share the very same k-gram have it at different offsets, so they
// differ. Only periodic text has equal windows in one segment, and that segment
// follows another with the same minimizer, so the sieve never finds it alone.
type segment struct {
	start, windows int
	minimizer      uint64
}

const (
	windowBits = 5
	maxWindows = 1 << windowBits // in a segment; only periodic text would have more
)

// gramsPerWindow is 31 for windows of 50 tokens, which makes k 20. Longer
// k-grams repeat less often by chance, but make more segments.
func gramsPerWindow(length int) int { return min(length*3/5+1, maxWindows-1) }

const multiplier = 0x9E3779B97F4A7C15

// appendSegments divides the windows of a text, each length tokens long.
func appendSegments(segments []segment, text []uint16, length int) []segment {
	if len(text) < length {
		return segments
	}
	m := newMinimizers(text, length)
	periodic := false
	for start, total := 0, len(text)-length+1; start < total; {
		least := m.least
		end := m.advance(start, min(start+maxWindows, total), periodic)
		periodic = m.least == least
		segments = append(segments, segment{start, end - start, spread(least)})
		start = end
	}
	return segments
}

func minimizerOfWindow(window []uint16) uint64 {
	m := newMinimizers(window, len(window))
	return spread(m.least)
}

// spread mixes the least of many hashes, which is small, into a minimizer.
func spread(least uint64) uint64 { return (least ^ least>>32) * multiplier }

// sectionOf returns the bits of a minimizer that pick its partition.
func sectionOf(minimizer uint64) int { return int(minimizer >> (64 - partitionBits)) }

// minimizers slides a window over a text.
type minimizers struct {
	text     []uint16
	k, grams int
	power    uint64             // multiplier^k
	hash     uint64             // of the window's last k-gram
	recent   [maxWindows]uint64 // the hashes of its k-grams, by start
	least    uint64
	leastAt  int // the last k-gram with that hash
}

func newMinimizers(text []uint16, length int) minimizers {
	m := minimizers{text: text, grams: gramsPerWindow(length), power: 1}
	m.k = length - m.grams + 1
	for _, token := range text[:m.k] {
		m.hash = (m.hash + uint64(token) + 1) * multiplier
		m.power *= multiplier
	}
	m.recent[0] = m.hash
	for gram := 1; gram < m.grams; gram++ {
		m.hash = m.roll(m.hash, gram)
		m.recent[gram] = m.hash
	}
	m.least, m.leastAt = m.leastOf(0)
	return m
}

// roll returns the hash of a k-gram, given that of the one before.
func (m *minimizers) roll(hash uint64, gram int) uint64 {
	return (hash + (uint64(m.text[gram-1+m.k]) + 1 - (uint64(m.text[gram-1])+1)*m.power)) * multiplier
}

// advance slides on from a window until another k-gram is the minimizer, or
// limit is reached, and returns the window at which it stopped. In periodic text
// it goes on past k-grams that equal the minimizer.
func (m *minimizers) advance(window, limit int, periodic bool) int {
	hash, least := m.hash, m.least
	total := len(m.text) - m.k - m.grams + 2 // windows in the text
	for window++; window < total; window++ {
		gram := window + m.grams - 1
		hash = m.roll(hash, gram)
		m.recent[uint(gram)%maxWindows] = hash
		if hash <= least {
			m.least, m.leastAt = hash, gram
			if !periodic {
				break
			}
		} else if m.leastAt < window {
			m.least, m.leastAt = m.leastOf(window)
		}
		if m.least != least || window == limit {
			break
		}
	}
	m.hash = hash
	return window
}

func (m *minimizers) leastOf(window int) (least uint64, at int) {
	least = math.MaxUint64
	for gram := window; gram < window+m.grams; gram++ {
		if hash := m.recent[uint(gram)%maxWindows]; hash <= least {
			least, at = hash, gram
		}
	}
	return least, at
}
