// Package ascii classifies bytes. Markup and TeX are ASCII, whatever the text around them.
package ascii

// IsLetter reports whether c is a letter, in either case.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsAlphanumeric reports whether c is a letter or a digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }
