package bpe

// A Token is an id in one of the widths that callers keep them in.
type Token interface{ uint16 | uint32 }

// A Merger encodes pieces with a model. It holds one goroutine's scratch space.
type Merger[T Token] struct {
	model *Model
	short shortRow
	long  longRow
}

// NewMerger returns a merger. The model's ids must fit in a T.
func NewMerger[T Token](model *Model) *Merger[T] { return &Merger[T]{model: model} }

// AppendPiece appends the tokens of a piece of UTF-8 to dst, in linear time. It
// first cuts wherever no token could span, which often leaves little to merge.
func (m *Merger[T]) AppendPiece(dst []T, piece []byte) []T {
	model, start := m.model, 0
	for end := 1; end <= len(piece); end++ {
		if end < len(piece) && model.Joinable(piece[end-1], piece[end]) {
			continue
		}
		switch part := piece[start:end]; {
		case !model.plainBytes || len(part) > shortSymbols:
			dst = appendAll(dst, m.long.merge(model, &m.short, part))
		case len(part) == 1:
			dst = append(dst, T(model.Bytes[part[0]]))
		case len(part) == 2 && model.byteRanks[bytePair(part[0], part[1])] != noRank:
			dst = append(dst, T(model.pairs.merges[model.byteRanks[bytePair(part[0], part[1])]].token()))
		default:
			dst = appendAll(dst, m.short.mergeBytes(model, part))
		}
		start = end
	}
	m.long.release()
	return dst
}

func appendAll[T Token](dst []T, tokens []uint32) []T {
	for _, token := range tokens {
		dst = append(dst, T(token))
	}
	return dst
}
