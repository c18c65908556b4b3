package job

import "testing"

// SetPieceTextBytes lets a test split a small input.
func SetPieceTextBytes(t *testing.T, size int64) {
	usual := pieceTextBytes
	pieceTextBytes = size
	t.Cleanup(func() { pieceTextBytes = usual })
}
