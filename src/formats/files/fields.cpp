#include "formats/files/fields.hpp"

#include <algorithm>
#include <string>

namespace headcount::files {
namespace {

// clang-format off
constexpr std::array<std::string_view, kFieldCount> kNames{
    "person_id", "card_id", "zone_id", "device_id", "direction", "timestamp", "in", "out", "in_total",
    "out_total", "count", "present", "session_id", "expires_at", "ttl", "seq", "event_id", "trace_id",
    "date", "start", "end", "duration", "still_open_at", "people", "voided",
    "name", "first_name", "last_name", "groups", "from", "until",
    "id", "group", "days", "teacher", "last_day", "week", "every", "grace", "early", "evidence"};

#define HEADCOUNT_PERSON_NUMBERS                                                                            \
  "studentid studentno studentnumber employeeid employeeno employeenumber employeecode empid empno empcode " \
  "staffid staffno staffnumber personno personnumber personnelid personnelno personnelnumber memberid "      \
  "pupilid pupilno pupilnumber learnerid learnerno learnernumber "                                           \
  "memberno membernumber visitorid patientid playerid participantid attendeeid customerid "                  \
  "jobno workid workno personcode staffcode idempleado iddeempleado iddelempleado noempleado nodeempleado "    \
  "numerodeempleado numempleado codigoempleado codigodeempleado idpersona iddepersona iddelapersona legajo "  \
  "matricula idfuncionario iddofuncionario codigofuncionario codigodofuncionario iddapessoa idalumno "        \
  "personalnummer personalnr persnr mitarbeiternummer mitarbeiternr mitarbeiterid matrikelnummer matricule "  \
  "学号 工号 学工号 员工号 员工编号 员工工号 职工号 人员编号 人员id 学生编号 会员号 读者证号 學號 工號 | "                       \
  "idusuario iddeusuario iddousuario benutzerid idutilisateur dni cedula rut cpf cpfdofuncionario "                              \
  "userid userno usernumber enrollid enrollno enno acno 用户id 用户编号 考勤号 考勤号码 登记号码"
#define HEADCOUNT_CARD_NUMBERS                                                                     \
  "notarjeta nodetarjeta numerodetarjeta numerodocartao nocartao kartennummer kartennr ausweisnummer "    \
  "ausweisnr numerodebadge nodebadge nobadge numerodecarte "                                              \
  "cardno cardnumber cardnum cardcode badgeid badgeno badgenumber 卡号 卡编号 物理卡号 一卡通号 卡號 | " \
  "card cards badge rfid tag tagid fob credential tarjeta cartao cracha karte ausweis carte"

constexpr std::array kLog{
    Synonyms{Field::person_id, HEADCOUNT_PERSON_NUMBERS " | email useremail emailaddress 邮箱 | username 用户名 账号 "
        "nombredeusuario nomedeusuario benutzername nomdutilisateur | "
        "id uid 编号 | person user student employee member visitor participant attendee cardholder who "
        "studentname employeename personname 人员 学生 员工 用户 员工姓名 学生姓名 "
        "nombredelempleado nomedofuncionario nomedocolaborador empleado usuario alumno estudiante persona participante trabajador funcionario colaborador aluno pessoa "
        "mitarbeiter benutzer teilnehmer schuler employe salarie utilisateur eleve etudiant personne | "
        "name fullname 姓名 nombre nombrecompleto nombreyapellido nombresyapellidos apellidosynombres nome nomecompleto "
        "vollstandigername nom nomcomplet nomprenom nometprenom | displayname nameoriginalname attendeename participantname"},
    Synonyms{Field::card_id, HEADCOUNT_CARD_NUMBERS},
    Synonyms{Field::zone_id, "zone zonename | roomid roomno roomnumber | room roomname classroom 教室 房间 房间号 房間 "
        "zona sala salon aula raum salle | "
        "areaid locationid | area areaname location locationname place space venue hall 地点 区域 区域名称 场所 位置 "
        "场馆 打卡地点 刷卡地点 考勤地点 地點 區域 ubicacion lugar local localizacao ort standort bereich "
        "lieu emplacement | building 楼宇 楼栋 edificio predio gebaude batiment"},
    Synonyms{Field::device_id, "deviceno devicesn 设备编号 设备号 设备id | readerid sensorid terminalid | "
        "device devicename 设备 设备名称 dispositivo equipamento gerat appareil | "
        "reader readername sensor terminal turnstile 读卡器 闸机 lector leitor catraca leser lecteur | doorid gateid | "
        "door doorname gate 门 门名称 门禁点 通道 puerta porta tur porte"},
    Synonyms{Field::direction, "inout inorout entryexit enterexit checkinout dir 进出 出入 方向 进出方向 出入方向 "
        "通行方向 进出状态 出入状态 进出类型 出入类型 进出标志 進出 "
        "entradasalida entradasaida sentido direcao richtung kommengehen entreesortie sens | "
        "useraction direccion estado tipo evento accion acciondelusuario movimiento tipoderegistro tipodemarcacion "
        "acao atividade movimento typ ereignis aktion benutzeraktion buchungsart etat statut evenement mouvement "
        "actiondelutilisateur io status state event eventtype type action "
        "activity movement checktype punch punchtype punchstate attendancestatus 状态 类型 事件 事件类型 动作 "
        "考勤状态 打卡类型 签到状态 狀態", Holds::directions, 2},
    Synonyms{Field::timestamp, "datetime dateandtime timedate eventtime eventdatetime 日期时间 刷卡时间 打卡时间 实际打卡时间 "
        "通行时间 事件时间 考勤时间 进出时间 出入时间 发生时间 fechahora fechayhora marcadetiempo datahora dataehora "
        "carimbodedatahora zeitstempel datumuhrzeit datumunduhrzeit datumzeit dateheure dateetheure horodatage horodateur | "
        "time localtime 时间 時間 hora uhrzeit zeit heure | tiempo horario marcacion marcacao zeitpunkt "
        " swipetime punchtime scantime "
        "accesstime checktime logtime recordtime timeofday occurredat when ts 记录时间 时刻 时间戳 | "
        "created createdat 创建时间", Holds::times, 3},
    Synonyms{Field::date, "eventdate logdate punchdate workdate 日期 打卡日期 考勤日期 刷卡日期 fecha datum | "
        "day data dia jour", Holds::times, 2},
    Synonyms{Field::in, "incount countin peoplein entries enters entered enter entry ins 进 入 进入 进入人数 进场人数 "
        "进店人数 进人数 entradas entrada ingresos eintritte eingange eingang entrees entree", Holds::numbers, 2},
    Synonyms{Field::out, "outcount countout peopleout exits exited exit outs 出 离开 离开人数 出场人数 离场人数 "
        "出店人数 出人数 salidas salida saidas saida egresos austritte ausgange ausgang sorties sortie", Holds::numbers, 2},
    Synonyms{Field::in_total, "totalin cumulativein 累计进入 累计进入人数", Holds::numbers, 1},
    Synonyms{Field::out_total, "totalout cumulativeout 累计离开 累计离开人数", Holds::numbers, 1},
    Synonyms{Field::count, "occupancy headcount 在场人数 当前人数 在馆人数 ocupacion ocupacao belegung "
        "occupation", Holds::numbers, 1},
    Synonyms{Field::people, "persons 人数 人次 personas pessoas personen personnes | "
        "count peoplecount quantity qty 数量 cantidad quantidade anzahl", Holds::numbers, 2},
    Synonyms{Field::start, "starttime startedat jointime joined join timein intime checkin checkintime clockin "
        "signin entrytime entered entry arrival arrivaltime arrived login logintime in 开始时间 进入时间 入场时间 "
        "入馆时间 加入时间 入会时间 签到时间 上班时间 到达时间 timejoined firstjoin clockintime punchin "
        "entrada horadeentrada horaentrada ingreso horadeingreso horadeinicio horainicio horadeunion horaparaunirse "
        "horariodeentrada kommen beginn startzeit beitrittszeit entree heuredentree arrivee heuredarrivee heurededebut | "
        "begin from onduty inicio desde von debut", Holds::times, 1},
    Synonyms{Field::end, "endtime endedat leavetime left leave timeout outtime checkout checkouttime clockout "
        "signout exittime exited exit departure departuretime departed logout logouttime out 结束时间 离开时间 "
        "离场时间 出场时间 离馆时间 退出时间 退会时间 签退时间 下班时间 timeexited timeleft lastleave stoptime clockouttime "
        "punchout salida horadesalida horasalida egreso horadefin horafin horadefinalizacion horaparasalir saida "
        "horadesaida horadasaida horariodesaida gehen ende endzeit sortie heuredesortie depart heurededepart heuredefin | "
        "finish stop to until offduty fin hasta fim termino bis", Holds::times, 1},
    Synonyms{Field::duration, "sessiontime sessionduration sessionlength usagetime timeinsession attendanceduration "
        "durationseconds durationminutes durationmin durationsec durations durationms 时长 持续时间 参会时长 "
        "duracion duracao dauer duree | elapsed length stay", Holds::durations, 0},
    Synonyms{Field::present}, Synonyms{Field::session_id}, Synonyms{Field::expires_at}, Synonyms{Field::ttl},
    Synonyms{Field::seq, "", Holds::numbers}, Synonyms{Field::event_id}, Synonyms{Field::trace_id},
    Synonyms{Field::still_open_at}, Synonyms{Field::voided}};

constexpr std::array kRoster{
    Synonyms{Field::person_id, HEADCOUNT_PERSON_NUMBERS " | admissionnumber admissionno admno adno 学籍号 | "
        "upn uniquepupilnumber | id uid 编号 | email useremail emailaddress username 邮箱 用户名"},
    Synonyms{Field::name, "names fullname pupilname learnername studentname employeename displayname 姓名 名字 学生姓名 员工姓名 | "
        "student pupil learner employee person nombrecompleto nomecompleto nomcomplet"},
    Synonyms{Field::first_name, "givenname forename forenames vorname prenom nombre nombres nome | preferredforename | legalforename"},
    Synonyms{Field::last_name, "surname familyname nachname apellido apellidos sobrenome nom | preferredsurname | legalsurname"},
    Synonyms{.field = Field::groups, .names = "group class classes classname section course courses team department "
        "dept homeroom cohort yeargroup form formgroup tutorgroup reggroup registrationgroup teachinggroup "
        "grupo curso clase turma klasse gruppe classe groupe "
        "班级 班 组 小组 分组 部门 课程 院系 班級 部門", .several = true},
    Synonyms{.field = Field::card_id, .names = HEADCOUNT_CARD_NUMBERS, .several = true},
    Synonyms{Field::from, "validfrom cardfrom heldfrom 生效日期 生效时间 发卡日期 | since issued start startdate 开始日期 开始时间",
        Holds::times, 2},
    Synonyms{Field::until, "validuntil validto carduntil helduntil 失效日期 失效时间 有效期至 截止日期 | "
        "to expires expiry expirydate returned end enddate 结束日期 结束时间", Holds::times, 2}};

constexpr std::array kTimetable{
    Synonyms{Field::id, "lessonid | classid"},
    Synonyms{Field::name, "subject subjectname 科目 课程 课程名称 学科 課程 | coursename coursetitle lessonname | "
        "course title module activity summary | lesson | class classname"},
    Synonyms{Field::group, "groups teachinggroup classgroup studentgroup 班级 上课班级 教学班 班級 | "
        "class classes classname 班 | form formgroup tutorgroup reggroup registrationgroup set section homeroom cohort | yeargroup"},
    Synonyms{Field::zone_id, "zone | roomid roomno roomnumber | room rooms roomname classroom 教室 上课教室 房间 | "
        "location venue place where 地点 上课地点 地點"},
    Synonyms{Field::days, "day weekday weekdays dayofweek daysofweek dayoftheweek isoweekday 星期 星期几 周几 上课日"},
    Synonyms{Field::date, "lessondate 日期 上课日期 | day", Holds::dates, 2},
    Synonyms{Field::start, "starttime starts begintime timefrom fromtime 开始时间 上课时间 開始時間 | "
        "begin begins from 开始 | time times hours slot timeslot period when 时间 時間", Holds::clocks, 2},
    Synonyms{Field::end, "endtime ends finishtime timeto totime 结束时间 下课时间 結束時間 | finish to until 结束",
        Holds::clocks, 2},
    Synonyms{Field::teacher, "teachers teachername 教师 老师 任课教师 任课老师 授课教师 教師 | "
        "instructor lecturer | tutor staff"},
    Synonyms{Field::from, "firstday firstdate firstlesson startdate fromdate datefrom validfrom termstart 开始日期 "
        "起始日期 開始日期 | start starts begin", Holds::dates, 2},
    Synonyms{Field::last_day, "lastdate lastlesson enddate todate dateto validto validuntil termend 结束日期 截止日期 "
        "結束日期 | to end ends", Holds::dates, 2},
    Synonyms{Field::until, "", Holds::dates, 1},
    Synonyms{Field::week, "weeks weekab abweek weektype rotation cycle 单双周 單雙週 周次"},
    Synonyms{Field::every, "everynweeks repeat repeats frequency interval"},
    Synonyms{Field::grace, "graceperiod graceminutes"}, Synonyms{Field::early}, Synonyms{Field::evidence}};
// clang-format on

}  // namespace

std::string_view name_of(Field field) { return kNames[static_cast<std::size_t>(field)]; }

std::optional<int> Synonyms::rank_of(std::string_view key) const {
  if (several) key = key.substr(0, key.find_last_not_of("0123456789") + 1);
  if (key.empty()) return std::nullopt;
  std::string own(name_of(field));
  std::erase(own, '_');
  if (key == own) return 0;
  for (std::size_t at = 0; (at = names.find(key, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + key.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' ')) {
      return 1 + static_cast<int>(std::ranges::count(names.substr(0, at), '|'));
    }
  }
  return std::nullopt;
}

Vocabulary log_vocabulary() { return kLog; }
const Synonyms& log_synonyms(Field field) { return *std::ranges::find(kLog, field, &Synonyms::field); }
Vocabulary roster_vocabulary() { return kRoster; }
Vocabulary timetable_vocabulary() { return kTimetable; }

}  // namespace headcount::files
