// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// A STAND-IN for Sandbox.sol, for tests only: our own reading of its published reference, not the deployed source.
/// The two variants below differ in each thing that the reference leaves open.
abstract contract StandIn {
    uint256 internal constant DAY = 1 days;

    address internal owner = msg.sender;
    address internal settler;
    address internal treasury = address(0x7EA5);
    bool internal halted;
    uint256 internal genesis;
    uint256 internal firstId;

    uint256 public gameCount;
    uint256 public reserved;
    mapping(uint256 epoch => mapping(uint256 game => uint256 weight)) public weightOf;
    mapping(uint256 epoch => mapping(uint256 game => bool done)) public claimed;

    mapping(uint256 game => address creator) internal creators;
    mapping(uint256 game => bytes title) internal titles;
    mapping(uint256 game => bool hidden) internal hiddenGames;
    mapping(uint256 epoch => uint256 amount) internal amounts;
    mapping(uint256 epoch => uint256 total) internal totals;
    mapping(uint256 epoch => uint256 paid) internal paidOut;
    mapping(uint256 epoch => uint256 time) internal settleTimes;
    mapping(uint256 epoch => uint256 time) internal sweepTimes;
    uint256 internal fees;

    error NotAllowed(address caller);
    error Paused();
    error NotFinished(uint256 epoch);
    error AlreadySettled(uint256 epoch);
    error BadGames();
    error AboveUnallocated(uint256 amount, uint256 available);
    error NothingToClaim();
    error TooEarly();
    error TransferFailed();

    modifier only(address caller) {
        if (msg.sender != caller) revert NotAllowed(msg.sender);
        _;
    }

    modifier running() {
        if (halted) revert Paused();
        _;
    }

    receive() external payable {}

    /// Not in the real contract: fills the registry quickly, and takes titles that are not UTF-8.
    function publishMany(uint256 count, address creator, bytes calldata title) external running {
        for (uint256 i; i < count; ++i) {
            creators[firstId + gameCount] = creator;
            titles[firstId + gameCount++] = title;
        }
    }

    /// Not in the real contract: what the next harvest brings, and a way to unbalance the books.
    function rig(uint256 nextHarvest, uint256 extraReserved) external {
        fees = nextHarvest;
        reserved += extraReserved;
    }

    function setHidden(uint256 gameId, bool hidden) external {
        hiddenGames[gameId] = hidden;
    }

    function transferGame(uint256 gameId, address to) external only(creators[gameId]) {
        creators[gameId] = to;
    }

    function setOperator(address operator_) external only(owner) {
        settler = operator_;
    }

    function pause() external only(owner) {
        halted = true;
    }

    function unpause() external only(owner) {
        halted = false;
    }

    function harvest() external {
        uint256 amount = fees;
        fees = 0;
        if (amount > 0) FeeEscrow(payable(address(0xFEE5))).release(amount);
    }

    function settle(uint256 epoch, uint256[] calldata gameIds, uint256[] calldata weights, uint256 amount)
        external
        only(settler)
        running
    {
        if (epoch >= currentEpoch()) revert NotFinished(epoch);
        if (settleTimes[epoch] != 0) revert AlreadySettled(epoch);
        if (gameIds.length == 0 || gameIds.length > 200 || gameIds.length != weights.length) revert BadGames();
        if (amount > unallocated()) revert AboveUnallocated(amount, unallocated());
        for (uint256 i; i < gameIds.length; ++i) {
            uint256 id = gameIds[i];
            if (creators[id] == address(0) || weights[i] == 0 || weightOf[epoch][id] != 0) revert BadGames();
            weightOf[epoch][id] = weights[i];
            totals[epoch] += weights[i];
        }
        afterSettle(totals[epoch]);
        amounts[epoch] = amount;
        settleTimes[epoch] = block.timestamp;
        reserved += amount;
    }

    function claim(uint256 epoch, uint256 gameId) external running {
        if (!pay(epoch, gameId)) revert NothingToClaim();
    }

    function claimMany(uint256 epoch, uint256[] calldata gameIds) external running {
        for (uint256 i; i < gameIds.length; ++i) pay(epoch, gameIds[i]);
    }

    function sweepUnclaimed(uint256 epoch) external only(owner) {
        if (settleTimes[epoch] == 0 || sweepTimes[epoch] != 0) revert NothingToClaim();
        if (block.timestamp < settleTimes[epoch] + 90 * DAY) revert TooEarly();
        sweepTimes[epoch] = block.timestamp;
        release(treasury, amounts[epoch] - paidOut[epoch]);
    }

    function gamesOf(address creator) external view returns (uint256[] memory ids) {
        uint256 count;
        for (uint256 id = firstId; id < firstId + gameCount; ++id) if (creators[id] == creator) ++count;
        ids = new uint256[](count);
        for (uint256 id = firstId; count > 0; ++id) if (creators[id] == creator) ids[--count] = id;
    }

    function currentEpoch() public view returns (uint256) {
        return (block.timestamp - genesis) / DAY;
    }

    function unallocated() public view returns (uint256) {
        return address(this).balance - reserved;
    }

    function pending(uint256 epoch, uint256 gameId) public view returns (uint256) {
        return isOpen(epoch, gameId) ? (amounts[epoch] * weightOf[epoch][gameId]) / totals[epoch] : 0;
    }

    function afterSettle(uint256 totalWeight) internal virtual;

    function pay(uint256 epoch, uint256 gameId) private returns (bool) {
        if (!isOpen(epoch, gameId)) return false;
        uint256 share = pending(epoch, gameId);
        claimed[epoch][gameId] = true;
        paidOut[epoch] += share;
        release(creators[gameId], share);
        return true;
    }

    function release(address to, uint256 amount) private {
        reserved -= amount;
        (bool sent, ) = to.call{value: amount}("");
        if (!sent) revert TransferFailed();
    }

    function isOpen(uint256 epoch, uint256 gameId) private view returns (bool) {
        return weightOf[epoch][gameId] != 0 && !claimed[epoch][gameId] && sweepTimes[epoch] == 0;
    }
}

/// Ids from 1, epochs from 1970, wide fields, getters for the pause and the operator, any number of calls a day.
contract Wide is StandIn {
    struct Game {
        address creator;
        bytes32 contentHash;
        string uri;
        string title;
        bool hidden;
    }

    error UnknownGame();

    constructor(address operator_, uint256) {
        settler = operator_;
        firstId = 1;
    }

    function paused() external view returns (bool) {
        return halted;
    }

    function operator() external view returns (address) {
        return settler;
    }

    function getGame(uint256 gameId) external view returns (Game memory) {
        if (creators[gameId] == address(0)) revert UnknownGame();
        return Game(creators[gameId], bytes32(gameId), "ipfs://game", string(titles[gameId]), hiddenGames[gameId]);
    }

    function epochs(uint256 epoch)
        external
        view
        returns (uint256 amount, uint256 totalWeight, uint256 settledAt, uint256 sweptAt)
    {
        return (amounts[epoch], totals[epoch], settleTimes[epoch], sweepTimes[epoch]);
    }

    function afterSettle(uint256) internal override {}
}

/// Ids from 0, a genesis of its own, narrow and renamed fields, zeros for unknown games, no getters, one call a day.
contract Narrow is StandIn {
    struct Game {
        uint64[2] times;
        bool hidden;
        string name;
        address creator;
    }

    uint256 private nextEpoch;

    constructor(address operator_, uint256 genesis_) {
        settler = operator_;
        genesis = genesis_;
    }

    function getGame(uint256 gameId) external view returns (Game memory) {
        return Game([uint64(0), 0], hiddenGames[gameId], string(titles[gameId]), creators[gameId]);
    }

    function epochs(uint256 epoch)
        external
        view
        returns (uint40 sweptAt, uint96 totalWeight, uint128 paid, uint40 settledAt, uint128 amount)
    {
        return (
            uint40(sweepTimes[epoch]),
            uint96(totals[epoch]),
            uint128(paidOut[epoch]),
            uint40(settleTimes[epoch]),
            uint128(amounts[epoch])
        );
    }

    function afterSettle(uint256 totalWeight) internal override {
        require(totalWeight <= type(uint96).max, "weights too wide");
        require(currentEpoch() >= nextEpoch, "once a day");
        nextEpoch = currentEpoch() + 1;
    }
}

/// Where harvested fees come from.
contract FeeEscrow {
    function release(uint256 amount) external {
        payable(msg.sender).transfer(amount);
    }
}

/// The one function of Multicall3 that playshare uses.
contract Multicall {
    struct Call {
        address target;
        bool allowFailure;
        bytes callData;
    }

    struct Result {
        bool success;
        bytes returnData;
    }

    error CallFailed();

    function aggregate3(Call[] calldata calls) external returns (Result[] memory results) {
        results = new Result[](calls.length);
        for (uint256 i; i < calls.length; ++i) {
            (results[i].success, results[i].returnData) = calls[i].target.call(calls[i].callData);
            if (!results[i].success && !calls[i].allowFailure) revert CallFailed();
        }
    }
}
