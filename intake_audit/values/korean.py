"""The Korean words that answers may use."""

from fractions import Fraction

from intake_audit.values.units import DAY, PERIODS
from intake_audit.values.vocabulary import Language, Role

KOREAN = Language(
    # Sino-Korean number words are left out: 삼십일 is both 31 and 30 days.
    numbers={
        "한|하나": 1,
        "두|둘": 2,
        "세|셋": 3,
        "네|넷": 4,
        "다섯": 5,
        "여섯": 6,
        "일곱": 7,
        "여덟": 8,
        "아홉": 9,
        "열": 10,
    },
    multipliers={"십": 10, "백": 100, "천": 1000, "만": 10**4, "억": 10**8},
    durations={
        "밀리초": Fraction(1, 1000),
        "초": 1,
        "분": 60,
        "시간": 3600,
        "일": DAY,
        "주|주일": 7 * DAY,
        "개월|달": PERIODS["month"],
        "년": PERIODS["year"],
    },
    sizes={
        "바이트": 1,
        "킬로|킬로바이트": 1024,
        "메가|메가바이트": 1024**2,
        "기가|기가바이트": 1024**3,
        "테라|테라바이트": 1024**4,
    },
    one_period={
        "초당|매초": 1,
        "분당|매분": 60,
        "시간당|매시간|매시": 3600,
        "하루|하루당|일당|일일|매일|매일 밤|날마다": DAY,
        "일주일|주당|매주": 7 * DAY,
        "월|월간|월당|매월|매달": PERIODS["month"],
        "연|연간|매년": PERIODS["year"],
    },
    roles={
        Role.HALF: "반",
        Role.TIMES: "번|회",
        Role.FILLER: "약|대략|정도|쯤|가량|내외|총|현재|입니다|이에요|예요|마다|"
        "간격|간격으로|주기|주기로|동안|간|에|씩|치|사이",
        Role.TO: "에서|부터|내지",
        Role.MIN_BEFORE: "최소|최소한|적어도",
        Role.MIN_AFTER: "이상",
        Role.MAX_BEFORE: "최대",
        Role.MAX_AFTER: "이하|이내|까지",
        Role.NOUN: "건|개|명|대|곳|장|줄|행|개소|코어|스레드|노드|서버|주문|사용자|유저|고객|직원|계정|"
        "요청|접속|연결|커넥션|세션|트랜잭션|거래|파일|레코드|테이블|프로세스|워커|매장|지점|메모리|보관|보존",
        Role.BLOCKED: "미만|초과|이전|이후|전|후|또는|혹은|아님|아니|예전|작년|예정|이나|나|여|조",
    },
    shorthands={
        "이틀": "2 일",
        "사흘": "3 일",
        "나흘": "4 일",
        "열흘": "10 일",
        "보름": "15 일",
        "격일": "2 일",
        "격주": "2 주",
        "반년": "6 개월",
    },
    yes="예|네|사용|사용함|켜짐|활성화",
    no="아니오|아니요|미사용|사용 안 함|사용 안함|꺼짐|비활성화",
    nothing="없음|없습니다|없어요",
    no_answer="모름|모릅니다|몰라요|모르겠음|모르겠습니다|잘 모름|잘 모르겠습니다|미정|미확인|"
    "확인 필요|확인필요|확인 중|확인중|추후 확인|해당 없음|해당없음",
    doubt="또는|혹은|아니면|아마|아님|예전|이었|였는데|에 따라|것 같|제외|모름|모르겠|확인 ?필요",
    list_joiner=r"\s(?:및|그리고)\s|(?<=[A-Za-z0-9])[와과]\s",
    open_end=r"(?:^|[\sA-Za-z0-9,])(?:등|등등|외|기타|이상|이하)(?:$|[\s,.])|등등",
    zones={"한국|대한민국|서울|한국 표준시|한국표준시|한국 시간": "Asia/Seoul", "일본|도쿄": "Asia/Tokyo"},
)
