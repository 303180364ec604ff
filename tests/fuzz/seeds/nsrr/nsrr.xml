<?xml version="1.0"?>
<PSGAnnotation><ScoredEvents><ScoredEvent><EventConcept>Wake &amp; more|0</EventConcept><Start>0.0</Start><Duration>30</Duration></ScoredEvent></ScoredEvents></PSGAnnotation>
