-- Returns the time on the server that holds a key.
-- KEYS: any one
--#include clock
return now
