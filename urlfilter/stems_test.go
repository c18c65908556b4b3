package urlfilter

import (
	"strings"
	"testing"
)

func hosts(names string) (urls []string) {
	for name := range strings.FieldsSeq(names) {
		urls = append(urls, "https://www."+name+".example/")
	}
	return urls
}

func TestStemsInHostNames(t *testing.T) {
	f := mustLoad(t, Default())
	wantReason(t, f, "host_stem", hosts(`
		daftporn pornzilla24 MYPORNOLAND xxxbunch oldmilfclub hentaiworld2 grannysexworld hotnudepics2
		nakedteens1 analtubez best-sex-site sexygirlz1 bigboobz-eroticphotos wifeslutz`)...)
	for _, url := range hosts("freepornclips") {
		if f.Check(url).Reason == "" {
			t.Errorf("%s passes", url)
		}
	}
}

func TestHarmlessHostNames(t *testing.T) {
	f := mustLoad(t, Default())
	wantReason(t, f, "", hosts(`
		essexgirls sussexcameras middlesexvideo wessexfilms essexlive sussexhomes scunthorpe milfordhaven pornichet
		siriporn jirapornclinic pornchai-law porntipthai kanokporn nattapornphoto ampornresort
		sexualhealthvideos teensexeducation sex-education-videos gaysexhealth safersexgames samesexphotos
		freesexualhealth sexworkersrights lesbiannews gaytimes transgenderteens bisexualstories
		yourbrainonporn pornaddicthelp revengepornhelpline foodpornography
		videosexpress girlsexplore moviesexplained photosexpo gamesexchange
		canaltube analyticshub analogphotos artisanalfilms tamilfilms chentaiji xxxlutz pussyriot
		nakedwines nakedcapitalism petitsvideos twinklepics beslutsvideo xboxvideo fordescortpics breastcancer`)...)
	wantReason(t, f, "", "https://news.example/daftporn-is-fined", "https://daftporn@news.example/")

	c := Default()
	c.Allow = []string{"daftporn.example"}
	wantReason(t, mustLoad(t, c), "", hosts("daftporn")...)
}
