package minhash

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
)

// maxCount keeps the sum of a cluster's counts far from overflowing.
const maxCount = 1 << 40

// countOf returns how many documents doc stands for already.
func countOf(doc refinedweb.Document) uint64 {
	value, _ := doc.Fields.Get(CountField)
	count, err := strconv.ParseFloat(value, 64)
	if err != nil || count < 0 || math.IsNaN(count) {
		return 1
	}
	return uint64(min(count, maxCount))
}

// dateFields are where crawls and published sets keep a document's date.
var dateFields = []string{"date", "timestamp", "date_download", "created", "warc_headers.warc-date", "meta.timestamp", "metadata.date"}

// dateLayouts are the forms of a date in a string. One without a zone is in UTC.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
	time.DateOnly, "2006/01/02T15:04:05", "2006/01/02", "2006-01", "2006", "20060102150405", "20060102", time.RFC1123, time.RFC1123Z,
}

// noDate comes before every date.
const noDate = 0

// dateOf returns a number that rises with the date in the named field or, if
// the name is empty, in the first of the usual fields that has one.
func dateOf(doc refinedweb.Document, field string) uint64 {
	fields := dateFields
	if field != "" {
		fields = []string{field}
	}
	for _, name := range fields {
		value, _ := doc.Fields.Lookup(name)
		if date, ok := parseDate(strings.Trim(value, `" `)); ok {
			return uint64(date.UnixMicro()) + 1<<63 // dates before 1970 come first
		}
	}
	return noDate
}

func parseDate(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, false
	}
	text = strings.ReplaceAll(text, `\/`, "/")
	if day := len(time.DateOnly); len(text) > day && text[day] == ' ' && text[0] <= '9' {
		text = text[:day] + "T" + strings.ReplaceAll(strings.TrimSuffix(text[day+1:], " UTC"), " ", "")
	}
	for _, layout := range dateLayouts {
		// Parse would take a zone's abbreviation by the machine's own zone.
		if date, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return date, true
		}
	}
	return parseUnixTime(text)
}

// parseUnixTime reads a time since 1970, whose size tells its unit: from
// seconds down to nanoseconds.
func parseUnixTime(text string) (time.Time, bool) {
	const latest = 1e11 // seconds, in the year 5138
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(seconds) < latest*1e9) {
		return time.Time{}, false
	}
	for math.Abs(seconds) >= latest {
		seconds /= 1000
	}
	return time.UnixMicro(int64(seconds * 1e6)), true
}

// checkDates fails if no input document has a date. That is a wrong field far
// more often than not, and the first of each cluster would stay unasked.
func (s *stage) checkDates(t *phase.Task, docs numbering) error {
	catalog := readCatalogs(t, docs, fieldsSection)
	defer catalog.close()
	for doc := docs.protected; doc < docs.total; doc++ {
		if err := catalog.seek(doc); err != nil || catalog.date != noDate {
			return err
		}
	}
	if docs.protected == docs.total {
		return nil
	}
	sought := strings.Join(dateFields, ", ")
	if s.DateField != "" {
		sought = s.DateField
	}
	return fmt.Errorf("the newest document is to stay, but none has a date in %s: name the field with --date-field (date_field)", sought)
}
