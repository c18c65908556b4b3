//go:build !amd64

package fasttext

type vectorScanner struct{}

func (vectorScanner) scan(_ *Index, text string) (features []uint32, rest string) { return nil, text }
