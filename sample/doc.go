// Package sample chooses documents by their fields: those for which an
// expression holds ([Where]), and those with the highest values ([Top]). A [Mix]
// shuffles, mixes and splits them for a trainer.
//
// Expressions are in the Expr language (https://expr-lang.org), and their
// variables are a document's fields:
//
//	verdict == "" && signals.too_few_words >= 200
//	language in ["de", "fr"] && !(url contains "/tag/")
//	len(text) > 1000 && $env["warc-date"] >= "2023"
//
// A field that a document lacks is nil, and comparing nil's size or matching it
// gives false. A field that none of an input's first 10,000 documents has counts
// as misspelt and fails the run, unless the expression gives it a default, as in
// (title ?? "") != "".
package sample
