// Package corpus reads WARC, WET, ARC, JSON Lines and plain text as documents,
// and writes the last two. [RegisterFormat] adds other formats.
//
// An input's format and compression (gzip or zstd) are told by its content, an
// output's by its extension. Fields pass through in order, byte for byte.
//
// Faults come in three sizes. A bad record is counted and set aside, and the run
// goes on. A damaged file (cut short, corrupt, or with many bad records) fails
// the run, unless the pipeline has SkipDamaged. A file that cannot be read, or
// is not a corpus at all, always fails it.
//
// Importing corpus/parquet adds Parquet, and corpus/remote makes inputs of URLs.
package corpus
