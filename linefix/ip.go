package linefix

import (
	"net/netip"
	"slices"
	"strings"
)

func isDigit(b byte) bool { return b-'0' < 10 }
func isHex(b byte) bool   { return isDigit(b) || b|0x20-'a' < 6 }
func isAlnum(b byte) bool { return isDigit(b) || b|0x20-'a' < 26 }

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// ipv4At is the finder of public IPv4 addresses, whose anchor is the first dot.
// It passes over longer dotted numbers, versions and section numbers.
func ipv4At(text string, at int) (start, end int) {
	start = at
	for start > at-3 && isDigit(byteAt(text, start-1)) {
		start--
	}
	if start == at {
		return 0, 0
	}
	before := byteAt(text, start-1)
	if isDigit(before) || before|0x20 == 'v' || before == '.' && isDigit(byteAt(text, start-2)) {
		return 0, 0
	}
	octets, size := readOctets(text[start:])
	end = start + size
	if size == 0 || byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)) {
		return 0, 0
	}
	if !isPublic(netip.AddrFrom4(octets)) || isVersionOrSection(text[:start], octets, text[end:]) {
		return 0, 0
	}
	return start, end
}

// readOctets returns the four dotted numbers that s starts with and their size,
// which is 0 if there are none. Unlike package netip it allows leading zeros.
func readOctets(s string) (octets [4]byte, size int) {
	for i := range octets {
		if i > 0 {
			if byteAt(s, size) != '.' {
				return octets, 0
			}
			size++
		}
		value, digits := 0, 0
		for digits <= 3 && isDigit(byteAt(s, size+digits)) {
			value = value*10 + int(s[size+digits]-'0')
			digits++
		}
		if digits == 0 || digits > 3 || value > 255 {
			return octets, 0
		}
		octets[i] = byte(value)
		size += digits
	}
	return octets, size
}

// ipv6At is the finder of public IPv6 addresses, whose first group is 2xxx or
// 3xxx and whose anchor is the colon after it.
func ipv6At(text string, at int) (start, end int) {
	const longest = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")
	start = at - 4
	if first := byteAt(text, start); first != '2' && first != '3' || isAlnum(byteAt(text, start-1)) {
		return 0, 0
	}
	if byteAt(text, start-1) == ':' && inHexGroups(text[:start-1]) {
		return 0, 0
	}
	end = at
	for end <= start+longest && inIPv6(text, end) {
		end++
	}
	if isAlnum(byteAt(text, end)) {
		return 0, 0
	}
	// What follows the address may be a colon, or a colon and a port.
	for _, end := range [...]int{end, start + strings.LastIndexByte(text[start:end], ':')} {
		if addr, err := netip.ParseAddr(text[start:end]); err == nil && isPublic(addr) {
			return start, end
		}
	}
	return 0, 0
}

// inIPv6 reports whether text[i] can be part of an IPv6 address.
func inIPv6(text string, i int) bool {
	b := byteAt(text, i)
	return isHex(b) || b == ':' || b == '.' && isDigit(byteAt(text, i+1))
}

// inHexGroups reports whether s ends in a group of an address, rather than in a
// label such as "IPv6".
func inHexGroups(s string) bool {
	i := len(s)
	for i > len(s)-4 && isHex(byteAt(s, i-1)) {
		i--
	}
	if i == len(s) {
		return byteAt(s, i-1) == ':'
	}
	return !isAlnum(byteAt(s, i-1))
}

// reserved are the ranges that name no host on the internet, besides those
// that package netip knows.
var reserved = [...]netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("3fff::/20"),
}

func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved[:], func(p netip.Prefix) bool { return p.Contains(addr) })
}
