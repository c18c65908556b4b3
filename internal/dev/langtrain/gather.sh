#!/bin/sh
# gather.sh DIR
#
# Puts the Debian part of the training text in DIR/debian and DIR/words.
# Needs apt's package lists and the tools of the tesseract-ocr package.
set -eu
mkdir -p "$1/debian" "$1/words"
cd "$1"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

firefox="af an ar ast az be bg bn br bs ca cs cy da de dsb el eo es-es et eu fa fi fr fy-nl ga-ie gd gl gn gu-in he
hi-in hr hsb hu hy-am ia id is it ja ka kk km kn ko lt lv mk mr ms my nb-no ne-np nl nn-no oc pa-in pl pt-br rm ro ru
sc si sk sl sq sr sv-se ta te tg th tl tr uk ur uz vi zh-cn zh-tw"
# Word lists for English, and for close relatives that the sentences do not tell apart.
lists="eng:en fil:tl hrv:hr bos:bs ind:id msa:ms nor:no dan:da"

packages="mediawiki python3.11-doc wordnet-base"
for locale in $firefox; do packages="$packages firefox-esr-l10n-$locale"; done
for list in $lists; do packages="$packages tesseract-ocr-${list%:*}"; done
# shellcheck disable=SC2086
(cd "$work" && apt-get download -qq $packages)
for deb in "$work"/*.deb; do dpkg-deb -x "$deb" debian; done

for list in $lists; do
	combine_tessdata -u "debian/usr/share/tesseract-ocr/5/tessdata/${list%:*}.traineddata" "$work/t." >/dev/null
	dawg2wordlist "$work/t.lstm-unicharset" "$work/t.lstm-word-dawg" "words/${list#*:}.txt"
done
