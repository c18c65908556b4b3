package tokenizer

// Cold returns Append with a new, empty cache.
func (t *Tokenizer) Cold() func(dst []uint32, text string) []uint32 {
	return t.newEncoder().appendText
}
