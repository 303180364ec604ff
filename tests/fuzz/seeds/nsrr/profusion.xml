<CMPStudyConfig><EpochLength>30</EpochLength><ScoredEvent><Name>Arousal</Name><Start>3</Start></ScoredEvent><SleepStage>0</SleepStage><SleepStage>5</SleepStage></CMPStudyConfig>
