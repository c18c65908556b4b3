package parquet

import (
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

const (
	secondsPerDay = 24 * 60 * 60
	clockLayout   = "15:04:05.999999999"
	localLayout   = time.DateOnly + "T" + clockLayout
)

// A calendar maps the integers of a date, time or timestamp column to ISO 8601.
type calendar struct {
	layout   string
	toTime   func(int64) time.Time
	fromTime func(time.Time) int64
}

func date() calendar {
	return calendar{
		time.DateOnly,
		func(days int64) time.Time { return time.Unix(days*secondsPerDay, 0).UTC() },
		func(t time.Time) int64 { return t.Unix() / secondsPerDay },
	}
}

func timestamp(t *format.TimestampType) calendar {
	if t.IsAdjustedToUTC {
		return ticks(time.RFC3339Nano, t.Unit, 0)
	}
	return ticks(localLayout, t.Unit, 0)
}

// timeOfDay counts from the day to which time.Parse assigns a bare time.
func timeOfDay(unit format.TimeUnit) calendar {
	return ticks(clockLayout, unit, time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC).Unix())
}

func ticks(layout string, unit format.TimeUnit, epoch int64) calendar {
	perSecond := int64(1e9)
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		perSecond = 1e3
	case *format.MicroSeconds:
		perSecond = 1e6
	}
	nanos := 1e9 / perSecond
	return calendar{
		layout,
		func(n int64) time.Time { return time.Unix(epoch+n/perSecond, n%perSecond*nanos).UTC() },
		func(t time.Time) int64 { return (t.Unix()-epoch)*perSecond + int64(t.Nanosecond())/nanos },
	}
}

// scalar leaves as a number what the layout cannot say, such as the largest
// timestamp, which some systems use for infinity.
func (c calendar) scalar(physical format.Type) scalar {
	number := integer(physical, 64, true)
	return scalar{
		func(dst []byte, v pq.Value) []byte {
			out := appendTime(dst, c.toTime(intOf(v)), c.layout)
			if n, ok := c.parse(out[len(dst):]); ok && n == intOf(v) {
				return out
			}
			return number.appendJSON(dst, v)
		},
		func(value []byte) (pq.Value, bool) {
			if n, ok := c.parse(value); ok {
				return intValue(physical, n)
			}
			return number.parse(value)
		},
	}
}

func (c calendar) parse(value []byte) (n int64, ok bool) {
	t, ok := parseTime(value, c.layout)
	n = c.fromTime(t)
	return n, ok && c.toTime(n).Equal(t)
}

func appendTime(dst []byte, t time.Time, layout string) []byte {
	return append(t.AppendFormat(append(dst, '"'), layout), '"')
}

func parseTime(value []byte, layout string) (time.Time, bool) {
	if value[0] != '"' {
		return time.Time{}, false
	}
	t, err := time.Parse(layout, string(value[1:len(value)-1]))
	return t, err == nil
}

// An INT96, the timestamp of Spark and Hive, is nanoseconds into a Julian day.
const julianUnixEpoch = 2_440_588

func int96ToJSON(dst []byte, v pq.Value) []byte {
	words := v.Int96()
	nanos := uint64(words[1])<<32 | uint64(words[0])
	t := time.Unix((int64(words[2])-julianUnixEpoch)*secondsPerDay, int64(nanos)).UTC()
	if nanos >= secondsPerDay*1e9 || t.Year() < 0 || t.Year() > 9999 {
		return bytesToJSON(dst, v)
	}
	return appendTime(dst, t, localLayout)
}

func parseInt96(value []byte) (pq.Value, bool) {
	t, ok := parseTime(value, localLayout)
	if !ok {
		stored, ok := parseFixed(value, 12)
		if !ok {
			return pq.Value{}, false
		}
		return pq.Int96.Value(stored.ByteArray()), true
	}
	midnight := t.Truncate(24 * time.Hour)
	nanos := uint64(t.Sub(midnight))
	day := midnight.Unix()/secondsPerDay + julianUnixEpoch
	return pq.Int96Value(deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(day)}), true
}
