-- The brief reads the few events that touch the coming days, among years of them.
CREATE INDEX events_by_days ON facts (kind, data ->> 'last', data ->> 'first')
    WHERE kind = 'event' AND valid_to IS NULL;
