// Package fingerprint describes a stage's settings, so that a job can refuse
// to resume under others and say which one changed.
package fingerprint

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// Of returns the fingerprint of settings: a struct of all that affects the
// output. It should hold the hashes of models and lists, not their paths.
func Of[T any](settings T) string {
	text, err := json.Marshal(settings)
	if err != nil { // an infinite limit, which JSON cannot say
		return fmt.Sprintf("%+v", settings)
	}
	// A list that is empty means the same as one that was never set.
	return strings.NewReplacer(`":null`, `":[]`, `":{}`, `":[]`).Replace(string(text))
}

// File returns the SHA-256 of a file, in hexadecimal.
func File(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
