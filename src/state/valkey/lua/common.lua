---Takes the first of the keys or arguments that are left.
---@param list string[]
---@return string
local function take(list)
  return table.remove(list, 1)
end

---Returns the server's time in microseconds, so that the order of events does not depend on the replicas' clocks.
---@return string
local function now()
  local time = redis.call('TIME')
  return time[1] .. string.format('%06d', time[2])
end

