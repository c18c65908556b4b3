//go:build race

package corpus_test

func init() { raceDetector = true }
