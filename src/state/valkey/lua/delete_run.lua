-- Deletes a run that the writer with `token` has begun. With an empty token, deletes a run that no replica executes.
-- ARGV: those of runs.lua, id, token.
local id, token = unpack(ARGV)
local _, lease = keys_of(id)
if state_of(id) == token or (token == '' and redis.call('EXISTS', lease) == 0) then
  delete(id)
end
