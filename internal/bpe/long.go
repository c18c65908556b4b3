package bpe

import "slices"

const (
	// minStep is the least number of new symbols that a longRow merges at once.
	minStep = shortSymbols - 8
	// keptSymbols is the most symbols that a longRow keeps room for between pieces.
	keptSymbols = 16 << 10
)

// A longRow merges any number of symbols, in linear time.
type longRow struct {
	symbols, tokens []uint32
	links           []link
	queue           queue
}

func (l *longRow) release() {
	if cap(l.symbols) > keptSymbols {
		*l = longRow{}
	}
}

// merge returns the tokens of text, which it finds a step at a time. They last
// until the next call.
//
// A sequence is the encoding of its symbols exactly when each two neighbours in
// it are the encoding of theirs. So if the last tokens are merged again with
// the new symbols, and the first of them comes out as it was, all before it stand.
func (l *longRow) merge(m *Model, short *shortRow, text []byte) []uint32 {
	l.symbols = m.appendSymbols(l.symbols[:0], text)
	tokens := l.tokens[:0]
	for done := 0; done < len(l.symbols); {
		kept, from, end := len(tokens), done, done
		for redo := 1; ; redo *= 2 {
			first := uint32(None)
			for range min(redo, kept) {
				kept--
				first = tokens[kept]
				from -= int(m.symbols[first])
			}
			// A step longer than what is redone keeps the work linear.
			end = min(done+max(minStep, 2*(done-from)), len(l.symbols))
			if symbols := l.symbols[from:end]; len(symbols) <= shortSymbols {
				tokens = append(tokens[:kept], short.mergeSymbols(m, symbols)...)
			} else {
				tokens = append(tokens[:kept], symbols...)
				tokens = tokens[:kept+l.mergeByQueue(m, tokens[kept:])]
			}
			if kept == 0 || tokens[kept] == first {
				break
			}
		}
		done = end
	}
	l.tokens = tokens
	return tokens
}

// A link is a token's place in a doubly linked row.
type link struct {
	previous, next int
	rank           uint32 // of its merge with the next
}

// mergeByQueue turns any number of symbols into tokens, in place, and returns their number.
func (l *longRow) mergeByQueue(m *Model, row []uint32) int {
	l.links = slices.Grow(l.links[:0], len(row))[:len(row)]
	links := l.links
	offer := func(place int) {
		links[place].rank = noRank
		if next := links[place].next; next < len(row) {
			links[place].rank = m.pairs.rank(pairOf(row[place], row[next]))
		}
		if rank := links[place].rank; rank != noRank {
			l.queue.push(uint64(rank)<<queuePlaceBits | uint64(place))
		}
	}
	for place := range row {
		links[place] = link{previous: place - 1, next: place + 1}
		offer(place)
	}

	for len(l.queue) > 0 {
		best := l.queue.pop()
		rank, place := uint32(best>>queuePlaceBits), int(best&(1<<queuePlaceBits-1))
		if links[place].rank != rank {
			continue // one of the two has merged since
		}
		row[place] = m.pairs.merges[rank].token()
		absorbed := &links[links[place].next]
		absorbed.rank = noRank
		links[place].next = absorbed.next
		if absorbed.next < len(row) {
			links[absorbed.next].previous = place
		}
		offer(place)
		if place > 0 {
			offer(links[place].previous)
		}
	}

	count := 0
	for place := 0; place < len(row); place = links[place].next {
		row[count] = row[place]
		count++
	}
	return count
}

const queuePlaceBits = 64 - rankBits

// A queue is a binary heap of ranks above places. container/heap would allocate for each.
type queue []uint64

func (q *queue) push(x uint64) {
	*q = append(*q, x)
	heap := *q
	i := len(heap) - 1
	for ; i > 0 && heap[(i-1)/2] > x; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = x
}

func (q *queue) pop() uint64 {
	heap := *q
	size := len(heap) - 1
	top, last := heap[0], heap[size]
	i := 0
	for child := 1; child < size; child = 2*i + 1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= last {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = last
	*q = heap[:size]
	return top
}
