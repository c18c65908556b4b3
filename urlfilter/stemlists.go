package urlfilter

import "strings"

func defaultHostStems() HostStems {
	exceptions := strings.Fields(stemExceptions)
	for syllable := range strings.FieldsSeq(thaiBeforePorn) {
		exceptions = append(exceptions, syllable+"porn")
	}
	for syllable := range strings.FieldsSeq(thaiAfterPorn) {
		exceptions = append(exceptions, "porn"+syllable)
	}
	return HostStems{
		Hard:       strings.Fields(hardStems),
		Soft:       strings.Fields(softStems),
		Companions: strings.Fields(stemCompanions),
		Exceptions: exceptions,
	}
}

// Hard stems are in hardly any host name but pornography's, the exceptions aside.
const hardStems = `
porn xxx hentai milf fuck pussy pussies bdsm shemale femdom handjob footjob
gangbang creampie gloryhole cuckold upskirt hotwife camgirl camsex sexcam
redtube erotica bigcock bigdick blackcock hugecock monstercock cocksluts
cumslut cumswap cumonmy bigass phatass assworship assparade asslick
futanari rule34 yiffy bokep jizz fapping fapfap faptube fappening jerkoff
wanktube javhd javtube javfree javmost javsub pr0n p0rn xxnx xvideo tube8
adultvideo adulttube adultcam adultmovie adultchat adultpics adultclip
adultcomic adultdvd adultdating adultwebcam adultfilm adultvid
seksfilm seksivideo sexkontakt sextreff sexgeschicht sexfilm sexstor sexdoll
sexchat sexvid sextub sexgame sexdat sexyvid phonesex telefonsex cybersex
pantyhosetube tittie sikis chudai putaria xvidio порно порну
`

// Soft stems have ordinary uses, but not beside each other or a companion.
const softStems = `
sex sexy sexo sexe seks nude nudes naked slut sluts slutty whore whores tits
boobs anal horny erotic erotik fetish bondage busty bbw tranny ladyboy twink
twinks voyeur incest spanking kinky nsfw escort escorts swinger swingers
nudist cunt cunts orgy fisting strapon pantyhose gilf nylons
`

const stemCompanions = `
tube tubes video videos vids movie movies film films clip clips pics pix
picture pictures photo photos foto fotos gallery galleries thumbs gifs cam cams
webcam chat live free gratis best hot hard hardcore wild dirty naughty real home homemade
amateur amateurs teen teens young mature granny grannies mom moms mommy wife wives
girl girls babe babes chicks ladies boys gay lesbian ebony asian japanese
japan indian desi arab latina russian german black big huge small tiny fat hairy
vintage retro celeb celebs celebrity toon toons cartoon anime comics comix manga
stories games oral group public beach ass cock dick cum hub 4you
`

// Exceptions are places, names, plain words that meet by chance, and the
// vocabulary of health, education and help.
const stemExceptions = `
amporn pornic pornainen pornass pornbach pornanong vaporn topornot
shoporn stoporn poporn hoporn foodporn earthporn bookporn cabinporn gearporn
designporn mapporn carporn bikeporn unixporn cityporn
antiporn stopporn quitporn nomoreporn againstporn notporn brainonporn revengeporn
cultureofporn truthaboutporn pornaddict pornographyaddict pornrecover pornhelp
pornfreeradio pornharm pornproof pornblock pornstudies
xxxl xxxi xxxvii xxxx maxxx xxxchurch roxxx
shentai chentai milford milfoil milfield milfam milfont milfort smilf amilfi
tamilf jamilf kamilf camilf emilf familf
fuckcancer fuckyeah fuckup unfuck fuckparade fuckinghomepage brainfuck
pussycat pussyriot pussywillow pussyhat pussyfoot octopussy
bdsmart bdsmile bigassfan bigassoc bigassist bigassem bigassess bigasset bigassur bigassign
bigcocktail bigcockroach bigdickens bigdickinson blackcockatoo
boxvideo foxvideo maxvideo mixvideo fixvideo sixvideo voxvideo rexvideo lexvideo
nexvideo texvideo dexvideo pexvideo pixvideo flixvideo linuxvideo luxvideo
bmxvideo fxvideo phoenixvideo matrixvideo taxvideo laxvideo
sclerotica sclerotic youtube8 coloredtube colouredtube poweredtube infraredtube
sikisa musikis klassikis fisikis jizzakh jizzax
essexcam sussexcam middlesexcam essexfilm sussexfilm middlesexfilm essexvideo sussexvideo
middlesexvideo essexgame sussexgame middlesexgame essexchat sussexchat essexdat sussexdat
middlesexdat essexstor sussexstor middlesexstor essextub sussextub essexdoll sussexdoll
sexdata sexcampaign sexcampus
essex sussex middlesex essexe essexo essexy sussexe sussexo sussexy middlesexe middlesexo middlesexy
safersexgame unisex intersex samesex transsex homosex bisex asexu heterosex
sexual sexuel sexuali sexuell seksual seksuel sexolog sexism sexist sexeduc sexedu sexedfor sexhealth
safesex safersex sexwork sexoffend sextraffick sextherap sexaddict sexabuse sexassault
sexrights sexinfo sexetc sexandu sexwise sexsmart sexpositive sexscience
sexting sextortion sexton sextant sextet sextil sextrac sextrav sextrem sexten sexter sextin
sexper sexpect sexplo sexplai sexpo sexpress sexce sexchang sexclus sexcu sexci sexhib sexam sexec sexer sexit
nudepart nudesign denude nakedwine nakedscien nakedcapital
canal kanal banal artisanal manal janal analy analo anali anale analg analz analu
analb anala panal sanal tanal ranal nanal lanal vanal hanal ianal danal
petits appetits thorny besluts avslut slutet slutwalk
princest sincest provincest incestsurviv scunt twinkl twinki
escortcar fordescort securityescort
assoc assist assur assess assem assign asset assault class glass grass bass mass pass
cocktail cockpit peacock hancock dickens dickinson cumbria cumberland cumula cumul docum circum
campaign campus camp camera cambr camden camel
shot hotel hotline hotspot
liver livest lives deliver olive
moment fatal father realt realis realiz realm homel homeo freed bigot
teenhealth publichealth publicat youngpeople wildlife hubb hardw
`

// "Porn" is Thai for a blessing, and is part of many given names.
const (
	thaiBeforePorn = `
siri sira supa supha suppa suda suta sutha suwa suwan suri sura suni suli sujit
jira jiri chira jaru jatu chatu jutha juta chula chuta chuti chulee chai chana chaya
natta nattha nata natha nara napa nopa noppa nipa nitti niti naree nanta nantha
amma ampa ampha ura urai uma uthai ari aree anu apa apha ara atcha auttha atta
kanok kamol kamon kanya kitti kanja kana kesa kun
ratcha ratta ratana rattana rung rungna rapee ravi rawi
wara vara wila vila wilai wipa vipa wira weera wasa wassa watchara wanna wari
thana tana thani thiti titi tida thida thippa tippa teera theera tassa thassa thanya
pata patta pattha patcha phatcha patchara pattara phattara pimon pimol piya prapa prapha pana panu
mali malee mana manee monta mayu sasi sata satha som sara siwa sawa sri sree
yupa yupha yuwa ladda lada benja boon bua duang daung dara orn ora ekka
`
	thaiAfterPorn = `
chai chan chanok chit charoen thip tip thep tep thiwa tiwa pan phan pen phen
pimol pimon phimol phimon pipat piroon prapa prapha prasert pratan pong phong
sak sawan sawat siri suda suk supa som napa napat nipa narong nut
wipa wilai wadee vipa vilai rat rawee mongkol manee kamol kanok anan
`
)
